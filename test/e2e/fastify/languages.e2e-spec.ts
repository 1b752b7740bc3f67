import '../languages.e2e-spec.js';
