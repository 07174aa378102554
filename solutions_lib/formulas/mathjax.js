// Reads and typesets LaTeX with MathJax, outside a browser. MathJax's components load after this.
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
    } finally {
      // MathJax keeps every node of every \text, which slows each later call.
      reader.parseOptions.packageData.get("textmacros").parseOptions.clear();
    }
  });
}

// The HTML of each [latex, isDisplay], and the styles that they need.
function typeset(formulas, settings) {
  const { a11y, adaptors, handlers, output } = MathJax._;
  const adaptor = adaptors.liteAdaptor.liteAdaptor();
  const handler = a11y["assistive-mml"].AssistiveMmlHandler(new handlers.html.HTMLHandler.HTMLHandler(adaptor));
  const { fontURL, ...options } = settings.chtml;
  const writer = new output.chtml_ts.CHTML({ ...options, font: new output.chtml.fonts.tex_ts.TeXFont({ fontURL }) });
  const page = handler.create("", { InputJax: newReader(settings.tex), OutputJax: writer });
  const html = formulas.map(([latex, display]) => adaptor.outerHTML(page.convert(latex, { display })));
  return [html, adaptor.textContent(writer.styleSheet(page))];
}
