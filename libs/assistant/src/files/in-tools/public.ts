export { type ToolFile, type ToolFiles, ToolImage } from '../../tools/index.js';
