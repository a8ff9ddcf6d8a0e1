"""The generated C: its values, the model of its costs, and its front beside emlearn."""
