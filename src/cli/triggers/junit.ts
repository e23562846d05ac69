import XmlBuilder from 'fast-xml-builder';
import { type CaseResult, type TestReport, type Totals, totalsOf } from '../../authoring/triggers/score.js';
import { groupBy } from '../../core/lists.js';
import { oneLine } from '../terminal.js';
import { insteadText } from './text.js';

/** A suite for each skill in each client. */
export function junitOf({ results, totals }: TestReport): string {
  const testsuite = [...groupBy(results, suiteName)].map(([name, own]) => ({
    '@_name': name,
    ...countsOf(totalsOf(own)),
    testcase: own.map(testCaseOf),
  }));
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  const declaration = { '@_version': '1.0', '@_encoding': 'UTF-8' };
  return builder.build({
    '?xml': declaration,
    testsuites: { '@_name': 'skillkeep test', ...countsOf(totals), testsuite },
  });
}

function suiteName({ skill, client }: CaseResult): string {
  return xmlText(`${skill} in ${client}`);
}

function countsOf({ passed, failed, error }: Totals): Record<string, number> {
  return { '@_tests': passed + failed + error, '@_failures': failed, '@_errors': error };
}

function testCaseOf(result: CaseResult): object {
  const { query, shouldTrigger, status, triggered, runs, instead, error } = result;
  const others = instead.length > 0 ? ` Otherwise the model ${insteadText(result)}.` : '';
  const outcome = xmlText(`Loaded in ${triggered} of ${runs} runs.${others}`);
  return {
    '@_classname': suiteName(result),
    '@_name': xmlText(`${shouldTrigger ? 'loads' : 'does not load'} for: ${query}`),
    ...(status === 'failed' && { failure: { '@_message': outcome } }),
    ...(error
      ? { error: { '@_message': xmlText(`${error.message} ${error.hint}`) } }
      : { 'system-out': outcome }),
  };
}

/** XML has no way to write control characters, half of a surrogate pair, or the last two code points of a plane. */
function xmlText(text: string): string {
  return oneLine(text).replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}
