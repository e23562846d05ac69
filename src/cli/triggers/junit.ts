import XmlBuilder from 'fast-xml-builder';
import { type CaseResult, type TestReport, totalsOf } from '../../authoring/triggers/score.js';
import { groupBy } from '../../core/lists.js';
import { oneLine } from '../terminal.js';
import { bySkill, insteadText } from './text.js';

/** A suite for each skill in each client. */
export function junitOf({ results }: TestReport): string {
  const testsuite = bySkill(results).flatMap(([title, ofSkill]) =>
    [...groupBy(ofSkill, ({ client }) => xmlText(`${title} in ${client}`))].map(([name, own]) => ({
      '@_name': name,
      ...countsOf(own),
      testcase: own.map((result) => testCaseOf(result, name)),
    })),
  );
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  const declaration = { '@_version': '1.0', '@_encoding': 'UTF-8' };
  return builder.build({
    '?xml': declaration,
    testsuites: { '@_name': 'skillkeep test', ...countsOf(results), testsuite },
  });
}

function countsOf(results: readonly CaseResult[]): object {
  const { failed, error } = totalsOf(results);
  const time = results.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  return { '@_tests': results.length, '@_failures': failed, '@_errors': error, '@_time': time };
}

function testCaseOf(result: CaseResult, suite: string): object {
  const { query, shouldTrigger, status, triggered, runs, instead, seconds, error } = result;
  const others = instead.length > 0 ? ` Otherwise the model ${insteadText(result)}.` : '';
  const text = xmlText(
    error ? `${error.message} ${error.hint}` : `Loaded in ${triggered} of ${runs} runs.${others}`,
  );
  // Some CI systems show the attribute, and others the element's text.
  const fault = { '@_type': status, '@_message': text, '#text': text };
  return {
    '@_classname': suite,
    '@_name': xmlText(`${shouldTrigger ? 'loads' : 'does not load'} for: ${query}`),
    '@_time': seconds.toFixed(3),
    ...{ passed: { 'system-out': text }, failed: { failure: fault }, error: { error: fault } }[status],
  };
}

/** XML has no way to write control characters, half of a surrogate pair, or the last two code points of a plane. */
function xmlText(text: string): string {
  return oneLine(text).replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}
