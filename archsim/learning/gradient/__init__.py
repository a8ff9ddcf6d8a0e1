"""The gradient rule: quantization-aware training on the host.

Each stored integer has a real *shadow*. The scores are computed from the rounded shadows, as the device would compute
them, and the gradient passes straight through the rounding to move the shadows (Courbariaux et al., BinaryConnect).
"""
