// The package has no `import` entry, and the bundler follows only a literal `require`.
exports.SavBufferReader = require('sav-reader').SavBufferReader;
