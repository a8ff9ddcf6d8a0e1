"""The machinery behind `archsim.plugin`: a classifier whose author gives only what is new, the encoder."""
