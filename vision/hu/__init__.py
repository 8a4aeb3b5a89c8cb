"""The method of Vázquez and Sossa: Hu invariants of circular windows in an associative memory."""
