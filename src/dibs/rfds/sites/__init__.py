"""All sites together: the composing layer, and registers kept elsewhere."""
