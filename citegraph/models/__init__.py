"""The chat client, the encoder and the parser, with what their calls cost."""
