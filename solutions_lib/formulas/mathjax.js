// Reads LaTeX with MathJax's own parser, outside a browser. MathJax's components load after this.
var global = globalThis;
var MathJax = { loader: { require() {} } };

function newReader(settings) {
  const { input, core } = MathJax._;
  const packages = input.tex.AllPackages.AllPackages.filter((name) => !settings.packages["[-]"].includes(name));
  const reader = new input.tex_ts.TeX({ ...settings, packages, formatError: (_, error) => { throw error; } });
  reader.setMmlFactory(new core.MmlTree.MmlFactory.MmlFactory());
  return reader;
}

let sharedReader;

// MathJax's complaint about each [latex, isDisplay], or null. Definitions need a reader of their own.
function complaints(formulas, settings, haveDefinitions) {
  const reader = haveDefinitions ? newReader(settings) : (sharedReader ??= newReader(settings));
  return formulas.map(([math, display]) => {
    try {
      reader.compile({ math, display, inputData: {} }, null);
      return null;
    } catch (error) {
      return error.message;
    }
  });
}
