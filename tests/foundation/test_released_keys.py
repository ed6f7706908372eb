import pytest

from crossnorm.fingerprint import code_fingerprint

RELEASED = {
    "entailment.trainer": "8c689d4752bb75bb19508f086f4241cb",
    "entailment.nli_states": "5a387c6ed50e721e74606c1b674276b6",
    "entailment.metrics.bertscore": "7b95ad4fbda260913e5ca5296199cbd2",
    "entailment.metrics.bleurt": "7e646d7c091ee1a4f994c32247907f50",
    "models.causal": "041709e1440b8c42d72c1700a5dd38d0",
    "models.encoder": "5b2f2778a5bfe3cd5107f2213e849cbf",
    "models.masked": "26925d0d53a5fde1c6efd938c2ecc5fe",
    "models.seq2seq": "345f55c6f356242eeebee5ddfc505038",
    "norms.neighbours": "40e56c46039adaadde3b288e4024f713",
}


@pytest.mark.parametrize(("module", "released"), RELEASED.items())
def test_work_that_users_have_stored_is_still_found(module, released, store):
    """An edit to one of these modules, or to one that it imports, hides users' stored work.

    If that work is still right, list the new fingerprint in `store.SAME_WORK`. If it is
    wrong, change the value here, and say in the changelog what will be computed again.
    """
    stored = store.checkpoint({"model": "m", "code": released})
    today = code_fingerprint(f"crossnorm.{module}")
    assert store.checkpoint({"model": "m", "code": today}) == stored, today
    assert store.checkpoint({"model": "other", "code": today}) != stored
    assert store.checkpoint({"model": "m", "code": "edited"}) != stored


def test_replies_are_found_after_a_change_of_python(store):
    on_python_3_12 = "02ffa4a6b27f8bc28f9148749309ec40"
    store.records({"code": on_python_3_12}).add("prompt", "reply")
    assert "prompt" in store.records({"code": code_fingerprint("crossnorm.models.causal")})
