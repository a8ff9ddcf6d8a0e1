"""The encoders of imported models that no other family can compute. archsim costs and builds them, and trains none."""
