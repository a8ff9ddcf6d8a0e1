"""The area, clock and energy of a circuit in standard cells. Importing this registers them for the kind `asic`."""

from archsim.schema.asic import Asic
from archsim.schema.fabric import AsicFabric
from archsim.targets.asic.chip import AsicChip
from archsim.targets.asic.merging import MergingMapper
from archsim.targets.fpga.chip import chip_of
from archsim.targets.fpga.mapper import new_mapper

chip_of.register(Asic, AsicChip)
new_mapper.register(AsicFabric, MergingMapper)
