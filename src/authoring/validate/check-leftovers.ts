import type { FileReport } from './file-report.js';

/** The lines of our own starters, and the descriptions of the public templates. */
const UNFILLED =
  /^description:\s*["'[]*(?:TODO\b(?::|["'\]]*$)|Replace with (?:a )?description)|^(?:\d\. |- )?TODO: (?:say (?:what|how)|name what)\b/m;

export function checkTemplate(report: FileReport): void {
  const found =
    ['TODO', 'Replace with'].some((words) => report.text.includes(words)) && UNFILLED.exec(report.text);
  if (!found || report.passageAt(found.index).isCode) return;
  report.add('unfilled-template', {
    at: { line: report.spanAt(found.index).line },
    message: "The template's placeholder is still here, and the model will take it for an instruction.",
    hint: 'Replace each placeholder with your own words.',
  });
}

/** A page about git shows markers in its code blocks. */
export function checkConflictMarkers(report: FileReport): void {
  const { text, path } = report;
  if (!text.includes('\n>>>>>>> ') || !/^={7}$/m.test(text)) return;
  const isMarkdown = /\.mdx?$/i.test(path);
  const found = [...text.matchAll(/^<{7} /gm)].find(
    ({ index }) => !(isMarkdown && report.passageAt(index).isCode),
  );
  if (!found) return;
  report.add('conflict-markers', {
    at: { line: report.spanAt(found.index).line },
    message: 'A merge was not finished: both of its sides are still in the file.',
    hint: 'Keep the right lines, and delete the markers.',
  });
}
