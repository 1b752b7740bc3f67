export { ToolImage } from '../../tools/index.js';
