import copy
import pickle

from playground_core.validation.advice import SCALE, Advice, Remedy, higher, lower


def test_it_reads_as_a_cause_and_what_to_do():
    remedies = lower("learning_rate", 2.041e-6), higher("max_iter"), SCALE
    assert Advice("It diverged.", *remedies) == (
        "It diverged. Lower the learning rate to below 2.04e−6, raise max_iter, or scale the "
        "features."
    )
    assert Advice("No.", Remedy("set", "penalty", "l2")) == "No. Set penalty to 'l2'."


def test_a_copied_model_keeps_its_advice_whole():
    advice = Advice("It diverged.", SCALE)
    for twin in copy.deepcopy(advice), pickle.loads(pickle.dumps(advice)):
        assert (twin, twin.cause, twin.remedies) == (advice, "It diverged.", (SCALE,))
