"""The chat client and the encoder, with what their calls cost."""
