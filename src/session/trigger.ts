const PHRASE = [
  'use (?:this skill )?when',
  '(?:auto-)?invoke when',
  'triggers? on',
  'called when',
  'must (?:trigger|invoke|be invoked) when',
].join('|');
const ANY_TRIGGER = new RegExp(`\\b(?:${PHRASE})\\b`, 'i');
const LEADING_TRIGGER = new RegExp(`^(?:${PHRASE})\\b[\\s:,;.-]*`, 'i');

/** A description that also says when to use the skill would repeat `when_to_use`, so each keeps its own half. */
export function withoutRepeatedTrigger(
  description: string,
  whenToUse: string,
): { description: string; whenToUse: string } {
  const at = description.search(ANY_TRIGGER);
  return {
    description: at > 0 ? description.slice(0, at).trimEnd().replace(/\.$/, '') : description,
    whenToUse: whenToUse.replace(LEADING_TRIGGER, '') || whenToUse,
  };
}
