"""Reading the reports that Vivado wrote for a design, to set them beside the model."""
