import { quoteYaml, readYaml } from '../format/yaml.js';

/** YAML takes some names, such as 2048 or true, for other things than text. */
export function nameLine(name: string): string {
  return `name: ${readYaml(name).value === name ? name : quoteYaml(name)}`;
}
