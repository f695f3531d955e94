"""HTML views of a compiled deck: the preview, the site and the worksheet."""
