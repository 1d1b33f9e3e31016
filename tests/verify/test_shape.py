from vidas.verify.features import Shape

PRICES = [f"${number}.99" for number in range(5, 300, 7)]
NAMES = ["Ada Quill", "Bo Marsh", "Cleo Fernandez", "Dag Oyelaran", "Edith Stone", "Farid Haddad"]


def test_values_seen_are_not_novel():
    shape = Shape(PRICES)
    assert shape.size == len(PRICES)
    assert {shape.novelty(price) for price in PRICES} == {0}


def test_a_new_value_of_the_same_kind_fits():
    assert Shape(PRICES).fits("$412.50")
    assert Shape(NAMES).fits("Greta Lindqvist")


def test_a_value_of_another_kind_does_not():
    assert not Shape(PRICES).fits("Greta Lindqvist")
    assert not Shape(NAMES).fits("$412.50")


def test_a_value_is_likelier_under_its_own_shape():
    prices, names = Shape(PRICES), Shape(NAMES)
    assert prices.log_likelihood("$412.50") > names.log_likelihood("$412.50")
    assert names.log_likelihood("Greta Lindqvist") > prices.log_likelihood("Greta Lindqvist")


def test_a_shape_of_nothing_objects_to_nothing():
    assert Shape([]).fits("anything")
