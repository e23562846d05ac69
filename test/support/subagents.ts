/** The text of a subagent file. `more` is further frontmatter. */
export function subagentText(name, more = '', prompt = `You are ${name}.`) {
  return `---\nname: ${name}\ndescription: Does ${name}.\n${more && `${more}\n`}---\n\n${prompt}\n`;
}
