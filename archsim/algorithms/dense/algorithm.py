"""The algorithm classes of `mlp` and `linear`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from archsim.algorithms.dense.designs import LayerFamily
from archsim.algorithms.dense.gradient import TrainableNetwork
from archsim.algorithms.dense.keys import DenseKeys
from archsim.algorithms.dense.network import DenseModel, Network, layer
from archsim.algorithms.dense.programs import DensePrograms
from archsim.algorithms.dense.train import train
from archsim.plugin.algorithm import Algorithm, Offers
from archsim.plugin.c import LayerCode, Source
from archsim.plugin.costs import TRAINED_ON_ARRAY, Backend
from archsim.plugin.gradient import descend
from archsim.plugin.learning import FLIP_ROWS, BitErrors, TrainedModel, even_classes, flip_share, tested
from archsim.plugin.pipelines import Fabric
from archsim.plugin.values import (
    ConstantMatrix,
    Dataset,
    HostStep,
    Layer,
    Phase,
    Shape,
    Trace,
    Workload,
    ceil_div,
    stored_bytes,
)

_FEW_BITS = 3
_Width = Annotated[int, Field(ge=1, le=4096)]


class Dense(DenseKeys, Algorithm):
    parts = (DenseModel, Network)

    def fit(self, dataset: Dataset) -> TrainedModel:
        model, curve, falls = self._learn(dataset)
        scaler, network = model.scaler, model.network
        accuracy = tested(dataset, model.predict(dataset.test.x), curve)
        # Even if the first pass's model is kept, the device has to run one epoch to learn that it is the best.
        costed = min(self.epochs, max(len(curve) - 1, 1))
        trace = self._trace(dataset.shape, tuple(np.bincount(dataset.train.y).tolist()), network.layers, costed)
        some = scaler(dataset.train.x[:: ceil_div(len(dataset.train), FLIP_ROWS)])
        trace = replace(trace, flips=flip_share(some, self.input_bits))
        size, notes = stored_bytes(network.layers), (*self.input_notes(dataset.train), *falls)
        return TrainedModel(dataset.shape, trace, size, dataset, accuracy=accuracy, classifier=model, notes=notes)

    def _learn(self, dataset: Dataset) -> tuple[DenseModel, list[float], tuple[str, ...]]:
        """Return the model, its validation accuracy after each epoch, and notes on any fall in accuracy."""
        rows, scaler = dataset.train, self.scaler(dataset.train)
        if self.by_gradient:
            begin = partial(TrainableNetwork, self, scaler, scaler(rows.x), dataset.shape.classes)
            return descend(self, begin, rows, dataset.validation, self.retraining)
        (network, curve), falls = train(self, scaler, rows, dataset.validation)
        if self.model_bits <= _FEW_BITS:
            advice = f"rounding weights to so few bits after training loses accuracy; try -a {self.family}-trained"
            falls = (advice, *falls)
        return DenseModel(scaler, network), curve, falls

    def estimate(self, shape: Shape, workload: Workload) -> TrainedModel:
        """Return an untrained model of this shape, with shifts of 0. Only a few flip-flops depend on the shifts."""
        widths = (shape.features, *self.hidden_sizes)
        hidden = (layer(self, inputs, outputs, 0) for inputs, outputs in pairwise(widths))
        layers = (*hidden, layer(self, widths[-1], shape.classes, None))
        return TrainedModel(shape, self._trace(shape, even_classes(shape), layers, self.epochs), stored_bytes(layers))

    def _trace(self, shape: Shape, class_rows: tuple[int, ...], layers: tuple[Layer, ...], epochs: int) -> Trace:
        """Return the trace: the first pass is the phase `train`, the epochs are `retrain`, and every row updates."""
        updates = np.broadcast_to(True, (epochs * self.passes_per_epoch(shape.train_rows), shape.train_rows))
        steps = (
            HostStep("ranges and means", 8 * shape.train_rows * shape.features),
            HostStep("round the weights", 4 * sum(each.inputs * each.outputs for each in layers)),
        )
        return Trace(shape.features, class_rows, updates, self.batch, shape.test_rows, None, steps, layers)

    def corrupted(self, classifier: DenseModel, errors: BitErrors) -> DenseModel:
        own = classifier.network
        return replace(classifier, network=Network(own.layers, *errors.layers(own.layers, own.weights, own.biases)))

    def programs(self) -> DensePrograms:
        return DensePrograms(self)

    def c_source(self, run: TrainedModel, point: Mapping[str, Any]) -> Source:
        network: Network = run.core.network
        code = LayerCode(network.layers)
        return Source(code.parts(network.weights, network.biases), code.score_bits, network.scores)

    def fpga_backend(self) -> Backend:
        return TRAINED_ON_ARRAY

    def pipelines(self, phase: Phase, trace: Trace, fabric: Fabric) -> LayerFamily:
        return LayerFamily(phase, trace, fabric)

    def offers(self) -> Offers:
        return Offers(programs=True, c=True, pipelines=True, rtl=True, device_learning=not self.by_gradient)


class Linear(Dense):
    """Multinomial logistic regression."""

    family: Literal["linear"] = "linear"
    """Selects logistic regression, which is not HDC."""

    def constants(self, run: TrainedModel) -> ConstantMatrix:
        network: Network = run.core.network
        return ConstantMatrix(self.input_bits, network.biases[0], network.weights[0].astype(np.int64))

    def offers(self) -> Offers:
        return replace(super().offers(), models=("stored", "constant"))


class Mlp(Dense):
    """A multilayer perceptron with ReLU."""

    family: Literal["mlp"] = "mlp"
    """Selects a multilayer perceptron with ReLU, which is not HDC."""
    hidden: _Width | Annotated[tuple[_Width, ...], Field(min_length=1, max_length=16)] = 128
    """The number of units in each hidden layer. A list, such as `[128, 8, 128]`, gives each layer's units in turn."""
    hidden_layers: int = Field(1, ge=1, le=4)
    """The number of hidden layers, unless `hidden` lists them."""

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return self.hidden if isinstance(self.hidden, tuple) else (self.hidden,) * self.hidden_layers

    def idle_keys(self) -> dict[str, str]:
        listed = (
            {"hidden_layers": "because algorithm.hidden lists the layers"} if isinstance(self.hidden, tuple) else {}
        )
        return super().idle_keys() | listed
