"""Reading and typesetting mathematics: the vocabulary, symbols and test points."""
