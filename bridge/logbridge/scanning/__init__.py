"""What console decoders share. It knows no format; `frame` is the place to start reading."""
