"""One module per function, which lays its result out as blocks."""
