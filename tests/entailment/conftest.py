import pytest

from crossnorm.config.datasets import PairsSource
from crossnorm.config.models import LocalSpec
from crossnorm.sources.pairs import read_pairs


@pytest.fixture
def starter_pairs():
    return read_pairs(PairsSource(file="bundled:starter/labelled_pairs.csv"))


@pytest.fixture(scope="session")
def make_tiny_t5(tmp_path_factory):
    """A T5 with random weights and FLAN-T5's own tokenizer, which trains in a second."""

    def make(**settings):
        import transformers

        folder = tmp_path_factory.mktemp("t5")
        transformers.set_seed(0)
        sizes = {"d_model": 16, "d_ff": 32, "d_kv": 8, "num_heads": 2, "num_layers": 1}
        config = transformers.T5Config(
            **sizes, feed_forward_proj="gated-gelu", decoder_start_token_id=0, **settings
        )
        transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained("google/flan-t5-small").save_pretrained(folder)
        return LocalSpec(kind="seq2seq", id=str(folder))

    return make


@pytest.fixture(scope="session")
def tiny_t5(make_tiny_t5):
    return make_tiny_t5()
