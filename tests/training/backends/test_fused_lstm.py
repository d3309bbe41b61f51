import numpy as np
import pytest


@pytest.mark.slow
@pytest.mark.parametrize("go_backwards", [False, True])
def test_fused_lstm_has_the_gradients_of_the_keras_layer(go_backwards):
    import keras

    from kospace.training.backends.interface import backend

    inputs = keras.ops.convert_to_tensor(np.random.default_rng(0).normal(size=(2, 5, 3)), "float32")

    def compute_loss_and_gradients(lstm_class):
        keras.utils.set_random_seed(0)
        layer = lstm_class(4, return_sequences=True, go_backwards=go_backwards)
        layer.build(inputs.shape)
        sources = [inputs, *layer.trainable_variables]
        loss, gradients = backend.compute_gradients(
            lambda: keras.ops.sum(layer(inputs) ** 2), sources
        )
        return map(keras.ops.convert_to_numpy, [loss, *gradients])

    results = map(compute_loss_and_gradients, (backend.FusedLSTM, keras.layers.LSTM))
    for actual, expected in zip(*results, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-5)
