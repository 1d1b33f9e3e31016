"""The weights and thresholds of the repair engine.

The weights of the features in `SIGNS` are fitted by ``benchmarks/fit_scorer.py``, which writes
``fitted.toml``. The other tables were set by hand. The engine reads them all as it runs, so a
script can change them in place. Limits that only bound the time or the memory spent stand beside
their code.
"""

import math
from importlib.resources import files

from vidas.repair.probability import Model

FOR, AGAINST = 1, -1

#: The features whose weights are fitted, and which way each may count. They run from 0 to 1 unless
#: noted.
SIGNS: dict[str, int] = {
    # -- identity --
    # Known records have their old values, all have them to the word, or have others.
    "records_kept": FOR,
    "records_exact": FOR,
    "records_changed": AGAINST,
    # The page's structured data has these values, has them to the word, or has others.
    "structured_data_agrees": FOR,
    "structured_data_exact": FOR,
    "structured_data_differs": AGAINST,
    # The query gave these values before, for any record.
    "known_values": FOR,
    # Some evidence says that these are the same values, and not just similar ones.
    "identified": FOR,
    # -- value shape --
    # The values are more like the old ones than other texts are. From -6 to 3.6.
    "shape_fit": FOR,
    # They start with the same order of words, numbers and signs as an old one.
    "form_kept": FOR,
    # By how many factors of e they are longer or shorter than any before; and than the mean, for a
    # single value and for a list. Up to 2.
    "length_excess": AGAINST,
    "length_differs": AGAINST,
    "item_length_differs": AGAINST,
    # Text that the old pages showed as something else is nearly always still that other thing.
    "stale_text": AGAINST,
    # One value is everywhere, where they used to differ.
    "all_the_same": AGAINST,
    # A link's URLs are like the old ones.
    "urls_alike": FOR,
    # -- context --
    # The label is kept. It stood before the value on page after page, or markup ties the two.
    "steady_label_kept": FOR,
    "bound_label_kept": FOR,
    # The label is another, which may be a new name for the same thing. That is less likely if the
    # old pages had the new label too, or if the new pages still have the old one.
    "label_changed": AGAINST,
    "label_of_another": AGAINST,
    "old_label_elsewhere": AGAINST,
    # Classes, ids and other names around the hits use the same rare words.
    "shared_words": FOR,
    # They have gained a word such as "related", which names another thing.
    "names_other_thing": AGAINST,
    # The tag is the same, is that of a wrapper or of another heading, or is another altogether in
    # a template that has otherwise stayed as it was.
    "same_tag": FOR,
    "related_tag": FOR,
    "other_tag": AGAINST,
    # No other kind of element has the tag that is kept, as with a page's one h1.
    "rare_tag": FOR,
    # A long text has become a link, as a teaser for another record is, or has ceased to be one.
    "link_changed": AGAINST,
    # The hits are as far from the main heading as before. From -1 to 1.
    "position": FOR,
    # The share of the page's text that the hits hold, then and now: only one thing is the body.
    "text_share": FOR,
    # -- place --
    # In the order of the page's texts, the hits succeed the old ones, or other old texts.
    "same_place": FOR,
    "other_place": AGAINST,
    # They lie between the same two texts as the old ones, with as many others or with more.
    "stretch_kept": FOR,
    "stretch_grown": FOR,
    # -- cardinality --
    # The number of hits on a page or in a row is not the usual one, or is just that.
    "count_differs": AGAINST,
    "count_kept": FOR,
    # The share of pages or rows that lack a value that was always there.
    "required_missing": AGAINST,
    # The logarithm of a list's length, up to the longest before, so that a whole list beats a part.
    "list_length": FOR,
    # The hits are of several kinds, are picked from among their like, or leave out some of their
    # elements' text, and the old did not.
    "mixed_kinds": AGAINST,
    "siblings_left_out": AGAINST,
    "text_left_out": AGAINST,
    # A list stops beside an element like its own, and the old ones did not.
    "list_cut_short": AGAINST,
    # -- old role --
    # Such elements held the query's values on several old pages.
    "same_role": FOR,
    # They held something else, and are taken to hold it still.
    "other_role": AGAINST,
    # -- the selector --
    # It is the old query with a part or two changed; and, if those are names, how like the elements
    # with the old names are those with the new.
    "edited_query": FOR,
    "renamed_in_place": FOR,
    # The sum of its `COSTS`, which has no limit.
    "brittleness": AGAINST,
}

#: The features that are too rare in the corpora to be fitted, with weights set by hand.
RULES: dict[str, float] = {
    # The right value with its label attached is still not what the callback expects.
    "label_attached": -8.0,
    # There is a new value, where they never differed.
    "first_variation": -8.0,
    # The share of pages or rows that lack a value that was optional.
    "optional_missing": -3.0,
    # The value moved to another attribute, or between an attribute and the text.
    "other_attribute": -0.5,
    "other_part": -1.5,
    # The label is spelled nearly the same, and is a new wording of it, or is another field's.
    "label_reworded": 2.0,
    "label_confusable": -3.0,
    # A pager's links all look alike, so the wrong one costs more than the right one earns.
    "next_page": 3.5,
    "other_page": -4.0,
    # The link is a <link>, which the old pages may have had too, and the old one was not.
    "link_in_head": -2.5,
    # Such elements held the query's values on one old page. That only counts as `identified`.
    "same_role_once": 0.0,
    # A link's URLs are unlike the old ones, or only lead back to their own pages.
    "urls_unlike": -math.inf,
    "urls_lead_nowhere": -math.inf,
    # The page shows the value as no longer true.
    "struck_out": -math.inf,
    # The old pages had the hits just where the query found nothing.
    "was_alternative": -math.inf,
}

MODEL = Model.from_toml(files(__package__).joinpath("fitted.toml").read_text(encoding="utf-8"))
#: The weight of every feature. A candidate's score is the sum of its features times these.
FEATURES = MODEL.weights = dict.fromkeys(SIGNS, 0.0) | MODEL.weights | RULES

#: Thresholds on a candidate's score, in which one point is a factor of e in its odds.
SCORES: dict[str, float] = {
    # At this score a candidate with no rivals is as likely right as not.
    "enough": MODEL.none,
    # A candidate this far below `enough` is no rival to any that could be taken.
    "negligible": 3.0,
    # Candidates with the same values that are within this of each other are as good.
    "lead": 1.0,
    # The lead that a replacement needs over a query that still finds something.
    "lead_over_current": 3.0,
    # A query that has enough, and no evidence as bad as this, is kept without a search.
    "worst_without_search": -1.1,
    # Evidence from this weight on is shown to the operator.
    "worth_a_note": 0.75,
}

#: Thresholds on raw features, which hold whatever the weights in `FEATURES` are.
VETOES: dict[str, float] = {
    # The vetoes' own balance of known records: what kept values add, and changed ones take off.
    "kept_records_credit": 6.0,
    "changed_records_debit": 3.0,
    # At these balances the records confirm a candidate, mostly differ, and all differ.
    "records_confirm": 3.0,
    "records_differ": -2.0,
    "records_all_differ": -2.9,
    # From these shares on, structured data or the old role confirms a candidate.
    "structured_data_confirms": 11 / 16,
    "same_role_confirms": 6 / 7,
    # From this `all_the_same` on, the text is a notice such as "sold out", wherever it stands.
    "notice": 5 / 7,
    # From this `stale_text` on, texts are still what they were, unless something confirms them.
    "stale": 0.9,
    # From this `other_role` on, elements have that role still, unless something identifies them.
    "other_role": 0.9,
    # The `shape_fit` above which values have the usual form, at which a relabelled query reads
    # something else, and at which no replacement is taken.
    "shape_usual": 0.0,
    "shape_differs": -3.0,
    "shape_unacceptable": -3.5,
    # At this sum of `label_of_another` and `old_label_elsewhere`, labels alone disprove a query.
    "labels_disprove": 2.0,
    # More than this share of a candidate's hits is taken by another query, or was rejected.
    "overlap": 0.5,
}

#: How the features of identity are measured.
IDENTITY: dict[str, float] = {
    # From this likeness on, values count as the same.
    "same": 0.5,
    # Kept values count in full once the query's variety plus this reaches 1.
    "variety_slack": 0.3,
    # Above this variety, kept values identify a candidate.
    "variety_identifies": 0.5,
    # Kept values count for a base share, and for more with each record, up to 1.
    "kept_base": 0.55,
    "kept_per_record": 0.15,
    # A record's value may change, so it takes this many, less one, for changes to count in full.
    "changed_records": 3.0,
    # The list at a URL often holds other things from run to run, so its changes count this much.
    "changed_list": 0.5,
    # A property this like the old values carried them, perhaps cut short or with the site's name.
    "property_carries": 0.45,
    # The property that agrees best counts this many times as much as the mean of all.
    "best_property": 2.0,
    # The number of known values counts as a base plus its binary logarithm, out of a maximum.
    "known_base": 1.5,
    "known_max": 4.5,
    # Their share of all values counts as a base plus this multiple of it, up to 1.
    "known_share_base": 0.2,
    "known_share_slope": 3.0,
    # The part that only the very same text earns, and not one with a bullet added.
    "known_exactly": 0.25,
    # From this `known_values` on, they identify a candidate.
    "known_identifies": 2.5 / 4.5,
    # From this likeness on, a record or the structured data has the very values.
    "exact": 0.97,
    # Shorter numbers turn up anywhere by chance.
    "distinctive_digits": 4,
}

#: How the features of value shape are measured.
SHAPE: dict[str, float] = {
    # What a value earns for each factor of e by which its fit is rare among other texts.
    "rarity": 0.6,
    "rarity_max": 2.0,
    # What it loses for each unusual trait beyond those expected.
    "novelty": 0.6,
    "novelty_max": 6.0,
    # The unusual traits that are expected: a base, and more over the root of the sample's size.
    "expected_base": 1.5,
    "expected_if_few": 9.0,
    # One good fit may be chance, so a fit is multiplied by a factor that grows with each value.
    "support_base": 0.8,
    "support_per_value": 0.2,
    "support_max": 1.8,
    # Characters added to lengths before they are compared, and the factors of e that are free
    # and that count at most.
    "length_padding": 2,
    "length_slack": 0.6,
    "length_max": 2.0,
    # The power of the stale share, so that a little stale text counts for less.
    "stale_power": 1.5,
    # How surprising equal values are: for each factor of e against it, but no more than so much
    # for each page or row, and out of a maximum.
    "same_surprise": 0.8,
    "same_per_scope": 2.0,
    "same_max": 7.0,
    # With fewer records than this, a query's values are assumed to vary.
    "variety_records": 3,
}

#: How the features of context are measured.
CONTEXT: dict[str, float] = {
    # The share of a candidate's first hits that must agree on a label.
    "label_agreement": 0.7,
    # From this many old pages or rows on, only a label that the profile has learned counts.
    "label_learned_from": 3,
    # A short text on this share of the old pages is the label of something else.
    "other_label_share": 0.5,
    # From this likeness on, two labels are spelled nearly the same.
    "label_similar": 0.7,
    # What a change counts for if the label was seen on too few pages to be steady.
    "unsteady_label": 0.6,
    # Shared words identify a candidate from this overlap on, if one of them is this close to the
    # value on both sides, and not just above it.
    "words_identify": 0.4,
    "word_close": 0.45,
    # The squared weight of shared words that is enough, and what damps the overlap of faint ones.
    "words_enough": 2.0,
    "words_damping": 0.1,
    # The power of the share of words that a template has kept, which gives its stability.
    "stability_power": 2,
    # A name is linked and unlinked freely. From this length on, `link_changed` counts in full.
    "teaser_length": 60,
    # Distances from the heading are logarithmic beyond this many texts; and the difference on
    # that scale at which `position` is 0.
    "position_near": 5,
    "position_tolerance": 1.5,
    # The most that `text_share` can be.
    "text_share_max": 0.5,
}

#: What each word in the names around a hit counts for, from 0 to 1.
WORDS: dict[str, float] = {
    # An element that holds this share of another's text is a wrapper, whose words count in full.
    "wrapper_share": 0.9,
    # An ancestor's words count by the share of its text that the hits fill, times this per level.
    "filled_decay": 0.9,
    # They count at least this much in the parent, and this share of that at each level up.
    "ancestor": 0.4,
    "ancestor_decay": 0.7,
    # The words of a label that markup ties to the value.
    "bound_label": 0.8,
    # A word belongs to a query if it is found on this share of the old pages or rows.
    "steady_share": 0.7,
    # The least for a word in the query or its field's name, and the factor for the others then.
    "chosen": 0.8,
    "unchosen": 0.7,
}

#: How the features of cardinality are measured.
CARDINALITY: dict[str, float] = {
    # Fewer pages or rows say little about how long a list may be, or if a value is always alone.
    "settled_after": 3,
    # The factors of e by which a list's length may differ freely, if it is settled and if not.
    "list_slack": 0.4,
    "unsettled_slack": 0.8,
    # What each further factor of e adds to `count_differs`.
    "link_rate": 1 / 8,
    "list_rate": 2 / 8,
    "single_rate": 4 / 8,
    # The part of the old hits' mixture of kinds that is free.
    "mixture_slack": 0.5,
}

#: How the features of the old role are measured.
OLD_ROLE: dict[str, float] = {
    # From this likeness on, what was held counts as the query's values.
    "same": 0.7,
    # One value this like the query's shows that the elements were not wholly something else.
    "shared": 0.5,
    # A loose selector may find anything on fewer old pages or rows than this.
    "min_scopes": 3,
}

#: The scores by which hits become seeds. They are not fitted, so that the candidates on which
#: the model is fitted do not depend on it.
SEEDS: dict[str, float] = {
    # -- the quick score, of every hit --
    # The element's names have the query's words, and the share of that which children inherit.
    "named": 2.0,
    "inherited": 0.6,
    # The tag is none of the old ones.
    "other_tag": -0.5,
    # The value was seen before; is the record's old one or in the structured data; or is a text
    # that the old pages had for something else.
    "known_value": 3.0,
    "expected_value": 3.0,
    "other_text": -3.0,
    # The label is the usual one.
    "label_kept": 4.0,
    # As the feature of this name.
    "length_excess": -2.0,
    # -- the full score, of the shortlist --
    # As the features of these names.
    "shared_words": 2.0,
    "stale_text": -2.0,
    # The page has as many such elements as the query had hits.
    "has_siblings": 2.0,
    # -- filters --
    # A text that all of at least so many pages or rows have is no seed for a query this varied.
    "fixed_text_scopes": 3,
    "fixed_text_variety": 0.8,
    # An element is no seed if its text is longer than this multiple of the longest, plus this.
    "size_factor": 5,
    "size_slack": 50,
}

#: What the features of a hit's tags add to its full score as a seed.
SEED_TAGS: dict[str, float] = {
    "same_tag": 0.8,
    "related_tag": 0.4,
    "other_tag": -1.5,
    "rare_tag": 1.7,
    "other_attribute": -0.5,
    "other_part": -1.5,
    "ancestor_tags": 1.0,
}

#: How the sets of elements that a seed's selectors find are ranked.
ELEMENT_SETS: dict[str, float] = {
    # The share that is of another family than the seed, against one factor of e in their number.
    "other_family": 2.0,
}

#: The scores by which a set of rows is chosen.
ROWS: dict[str, float] = {
    # -- likeness to the old rows, before the queries under them are tried --
    # Their subtrees are alike, their names share a word, and their texts differ from each other.
    "subtree": 2.0,
    "shared_word": 1.0,
    "variety": 2.0,
    # For each factor of e by which their number differs, and the number of texts in each.
    "count_differs": -1.2,
    "size_differs": -1.5,
    # -- whether the queries under them work --
    # A query works if its score is within this of `SCORES["enough"]`, and it has this share of
    # the cells that every row used to have.
    "score_slack": 1.0,
    "cells_share": 0.6,
    # Rows work if this share of the regular queries do, which are those with this fill rate.
    "working_share": 0.5,
    "regular_fill_rate": 0.5,
    # -- the final score --
    # For each point of each working query, up to a limit; and for each point of likeness.
    "query_score": 0.3,
    "query_score_max": 10.0,
    "likeness": 0.3,
    # For each factor of e in the number of whole records. A whole record has this share of the
    # needed values, which are those with this fill rate.
    "whole_records": 8.0,
    "whole_share": 0.7,
    "needed_fill_rate": 0.8,
    # What is lost for each empty row on a page more or less than before, up to a limit.
    "stray_row": 1.5,
    "stray_max": 4.0,
    # This many on a page rule the rows out, if the spider skips rows by their position.
    "stray_if_sliced": 0.5,
}

#: How brittle each part of a selector is. The cheapest way to select the same hits is taken.
COSTS: dict[str, float] = {
    # A class or another name: with one of the query's words, without, one that only says how the
    # element looks, and one that a program made up.
    "familiar_name": 0.5,
    "other_name": 1.0,
    "styling_name": 2.4,
    "generated_name": 3.0,
    # What is added if the name is a folder in a link's URL.
    "url_folder": 0.6,
    # A bare tag such as h1, and one such as div.
    "specific_tag": 1.1,
    "generic_tag": 2.2,
    # "A B": shares of the cheaper and the dearer step, a base, and each level between them.
    "cheaper_step": 0.3,
    "dearer_step": 0.6,
    "descendant": 0.8,
    "descendant_level": 0.1,
    # "A > b > c": a base, and each step down.
    "child_path": 0.6,
    "child_step": 0.4,
    # "A + b", ":first-of-type", and ":nth-child()" for a table's cell and for anything else.
    "next_sibling": 1.5,
    "first_of_type": 1.0,
    "nth_cell": 2.5,
    "nth_child": 3.5,
    # By a label: the sibling next to it, any sibling after it, an element that has it as a child,
    # one that starts with it, and the text that follows it.
    "label_next_sibling": 1.2,
    "label_any_sibling": 2.0,
    "label_as_child": 1.3,
    "label_at_start": 1.4,
    "label_before_text": 1.5,
    # Each step down from there, and taking the first.
    "label_step": 0.1,
    "label_first": 0.5,
    # An element by a part of its own text.
    "own_text": 1.2,
    # A pager's link by its text; and the same if an attribute says "next", which then is better.
    # A class that does not say so may be on the link back too, on a page that has one.
    "pager_text": 0.4,
    "pager_text_if_named": 1.6,
    # Taking all the text in an element, or in its parent.
    "all_text": 0.3,
    "parent_text": 1.1,
    # Empty elements among the hits would become empty values.
    "blank_elements": 2.0,
    # Being the first of several hits is luck, which the next page may not have.
    "first_of_several": 4.0,
}

#: How XTPath compares subtrees and follows a path.
TREE_PATH: dict[str, float] = {
    # The parts of a similarity that come from the subtrees' form and from their roots' names.
    "form": 0.75,
    "names": 0.25,
    # The part of a matched node that is lost if the roots' tags differ.
    "other_tag": 0.6,
    # A step with no match this good is taken to have been removed.
    "min_similarity": 0.45,
    # Among equals the smallest vertical shift wins, and then the smallest horizontal one: what
    # each level costs, and each place up to a limit.
    "level_shift": 0.03,
    "place_shift": 0.002,
    "places_max": 10,
}
