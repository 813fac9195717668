"""The one beam search, and the rules that steer it."""
