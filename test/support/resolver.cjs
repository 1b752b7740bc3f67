// An import names `x.js` where the source is `x.ts`. A `moduleNameMapper` could say so too, but
// Jest remembers only what a resolver answers, and would search again for every test file.
module.exports = (request, options) => {
  const isOurs = request.startsWith('.') && !options.basedir.includes('node_modules');
  return options.defaultResolver(isOurs ? request.replace(/\.js$/, '') : request, options);
};
