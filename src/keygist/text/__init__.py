"""Sentences, words, tokens and offsets, for Chinese, English and their mix."""
