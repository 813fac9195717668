"""Hugging Face encoder-decoders behind keygist's search. Needs the extra `pretrained`."""
