from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dgadiag import InputError, bundled
from dgadiag.config.method import Method
from dgadiag.config.strict_yaml import load_yaml
from dgadiag.experiment.config import load_config
from dgadiag.optimizers import Choice, Range
from dgadiag.stages.methods import optimizer_of
from dgadiag.stages.train.axes import axes_of


def test_scalars_mean_what_they_look_like():
    text = "[1e-3, 2E5, .5, -3, no, off, 010, 1:30, 2024-01-02, TRUE, ~, {1: a}]"
    expected = [
        0.001,
        2e5,
        0.5,
        -3,
        "no",
        "off",
        "010",
        "1:30",
        "2024-01-02",
        True,
        None,
        {"1": "a"},
    ]
    assert load_yaml(text, "x") == expected


leaves = (
    st.none() | st.booleans() | st.integers(-999, 999) | st.floats(-1e30, 1e30) | st.text("ab ")
)


@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner)))
def test_reads_what_yaml_writes(value):
    assert load_yaml(yaml.safe_dump(value), "x") == value


def test_anchors_and_merges_work():
    assert load_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "x")["b"] == {"x": 1, "y": 3}


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k},' * 9}]\n" for k in range(9))
LADDER = "a0: &a0 [x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}]\n" for k in range(200))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs: 1\nseed: 2\nruns: 3", "line 3: the key 'runs' comes twice"),
        ("a:\n\tb: 1", "line 2.*spaces, not tabs"),
        ("a: [1, 2", "line 1"),
        ("a:\xa01\nb: 2", "no-break spaces"),
        ("a: !!python/object/apply:print [1]", "no tag !!python"),
        ("a: !!int x", "does not suit its tag !!int"),
        ("[1]: 2", "not text"),
        (LAUGHS, "50,000 values"),
        (LADDER, "deeper than 20"),
        ("a: &a [*a]", "aliases"),
        ("[" * 100_000, "deeper than 20"),
        ("#" * 300_000, "256 KiB"),
    ],
    ids=range(12),
)
def test_bad_yaml_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        load_yaml(text, "x")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("selct.agents=3", "Unknown key 'selct'. Did you mean 'select'"),
        ("select.agent=3", "select: Unknown key 'agent'. Did you mean 'agents'"),
        ("select.optimizers=[gsdto, psoo]", "Unknown optimiser 'psoo'. Did you mean 'pso'"),
        ("select.optimizers=[pso+rf]", "name one optimiser or model here"),
        ("train.models=[pso+ga+rf]", "several tuners"),
        ("train.models=[rf@]", "name the variant"),
        ("train.optimizers=[wolf]", "Unknown optimiser 'wolf'"),
        ("train.optimizers=[exhaustive]", "only selects"),
        ("train.features=gsdt", "Unknown optimiser 'gsdt'"),
        ("train.models=[forest]", "Unknown model 'forest'"),
        ("train.models=[nowhere.Model]", "Cannot import the model 'nowhere.Model'"),
        ("train.models=[json.loads]", "not a scikit-learn classifier"),
        ("select.optimizers=[json.loads]", "not a subclass"),
        ("train.save=lstm", "train.save.*gsdto\\+knn, rf"),
        ("classical.methods=[duval]", "Did you mean 'duval1'"),
        ("classical.methods=[duval4]", "only refines"),
        ("runs=0", "runs should be greater than or equal to 1, but is 0"),
        ("runs=2.5", "runs should be a valid integer"),
        ("runs=true", "runs: should be a number"),
        ("split=5", "split should hold keys"),
        ("parameters.pos.c1=1", "Did you mean 'pso'"),
        ("parameters.gwo.b=1", "parameter of gwo: 'b'"),
        (
            "parameters.gsdto.swimming=2",
            "parameters.gsdto.swimming should be less than or equal to 1",
        ),
        ("parameters.lstm.epochs=0", "'epochs' parameter"),
        ("parameters.rf.trees=9", "parameter of rf: 'trees'"),
        ("parameters.knn.n_neighbors=3", "both"),
        ("train.tune.knn.n_neighbors=[0, 5]", "'n_neighbors' parameter"),
        ("train.tune.knn.n_neighbors=[9, 5]", "low <= high"),
        ("train.tune.knn.n_neighbors=[1, 3, 5]", "choices"),
        ("select.optimizers=[pso@calm]", "own entry under `parameters`"),
        ("features=[gases, moisture]", "Unknown feature 'moisture'"),
        ("features=[gases, Fault]", "label, which is never a feature"),
        ("sensitivity.parameters={speed: [0, 1]}", "parameter of gsdto: 'speed'"),
        ("runs", "KEY=VALUE"),
        ("runs=", "no value"),
        ("runs.more=1", "has no keys"),
    ],
)
def test_a_mistake_is_named_when_planning(plan, change, message):
    with pytest.raises(InputError, match=message):
        plan(change)


def test_lists_and_names_as_people_type_them(plan):
    config = plan("select.optimizers=GSDTO, Pso, pso", "train.models=RF", "split.kind=KFold").config
    assert (config.select.optimizers, config.train.models) == (
        [Method("gsdto"), Method("pso")],
        [Method("rf")],
    )


def test_a_bare_section_is_on_and_a_null_one_is_off(samples):
    Path("c.yaml").write_text("data:\n  source: synthetic\n  label:\nselect:\ntrain: null\nruns:\n")
    config = load_config("c.yaml")[1]
    assert (list(config.stages), config.runs, config.select.iterations) == (["select"], 20, 80)
    assert list(load_config("c.yaml", stage="train")[1].stages) == ["select", "train"]


def test_paths_are_relative_to_where_they_are_written(samples):
    Path("sub").mkdir()
    Path("sub/c.yaml").write_text("data: {source: [a.csv, DGALab-386], test: ../b.csv}")
    data = load_config("sub/c.yaml")[1].data[0]
    assert (data.source, data.test) == (["sub/a.csv", "dgalab-386"], ["sub/../b.csv"])
    assert load_config("sub/c.yaml", data="x.csv")[1].data[0].source == ["x.csv"]
    assert load_config("sub/c.yaml", changes=["data.test=y.csv"])[1].data[0].test == ["y.csv"]


def test_a_variant_builds_on_its_method(plan):
    made = plan(
        "parameters.pso.c1=1", "parameters.pso@calm.c2=1e-1", "select.optimizers=[pso@calm]"
    )
    calm = optimizer_of(made.config, Method("pso", "calm"))
    assert (calm.c1, calm.c2, calm.inertia_start) == (1, 0.1, 0.9)
    assert made.stages["select"][0].key.stored == ("samples", "select", "pso@calm", "", 1)


def test_a_parameter_that_is_set_is_not_tuned(plan):
    tune = "train.tune.lstm={epochs: [5, 9], noise: null, layout: {choices: [gases, columns]}}"
    axes = axes_of(plan("parameters.lstm.hidden=8", tune).config, Method("lstm"))
    assert {"population", "bits", "champions"} < axes.keys()
    assert not {"hidden", "noise"} & axes.keys()
    assert (axes["epochs"], axes["layout"]) == (Range(5, 9), Choice(("gases", "columns")))


@pytest.mark.parametrize("name", bundled.configs())
def test_every_built_in_config_plans(plan, real_data, name):
    assert all(plan(config=name).stages.values())


def test_the_paper_config_has_the_papers_budget(plan):
    tasks = plan("data.source=synthetic", "sensitivity=null", config="paper").stages["train"]
    assert sum(task.requests for task in tasks if task.key.stage == "train") == 7 * 20 * 810


@pytest.mark.parametrize("label", ["#3", "Fault #2"])
def test_a_hash_on_the_command_line_starts_no_comment(samples, label):
    changes = [f"data.label={label}", "data.kind=table", "data.ignore=[#1, #2]"]
    data = load_config("small.yaml", changes=changes)[1].data[0]
    assert (data.label, data.ignore) == (label, ["#1", "#2"])


@pytest.mark.parametrize("lines", ["label: #3", "label:   #3 the third", "ignore:\n    - #3"])
def test_a_position_that_yaml_would_take_for_a_comment_is_refused(samples, lines):
    Path("c.yaml").write_text(f"train: # 3 models\ndata:\n  source: synthetic\n  {lines}\n")
    with pytest.raises(InputError, match="Write '#3'"):
        load_config("c.yaml")


def test_features_may_be_listed_with_commas(samples):
    config = load_config("small.yaml", changes=["features=gases, min(h2, ch4),h2 / 'a, b'"])[1]
    assert config.features == ["gases", "min(h2, ch4)", "h2 / 'a, b'"]


@pytest.mark.parametrize("label", ["rf", "pso@calm", "all/lstm", "pso@calm+my.lab:Net@Big-2"])
def test_a_method_is_written_as_it_was_read(label):
    assert Method.parse(label).label == label
