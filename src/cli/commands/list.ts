export { define } from '../unbuilt.js';
