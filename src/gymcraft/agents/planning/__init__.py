"""Works out the steps that lead to an item."""
