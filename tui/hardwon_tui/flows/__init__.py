"""The steps behind a key: the dialogs that it opens in turn, and the write that ends them."""
