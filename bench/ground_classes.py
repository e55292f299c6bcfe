"""For the peers' Python: `hide SURVEY OUT` removes its classes, `judge SURVEY FILE` compares them."""
import importlib
import json
import sys

import numpy as np

laspy = importlib.import_module("laspy")


def main(action: str, survey_path: str, other_path: str) -> None:
    survey = laspy.read(survey_path)
    if action == "hide":
        survey.classification = np.ones(len(survey), np.uint8)
        # PDAL refuses a file in which only some of these are 0.
        survey.return_number = np.maximum(np.array(survey.return_number), 1)
        survey.number_of_returns = np.maximum(np.array(survey.number_of_returns), 1)
        survey.write(other_path)
        return
    theirs, found = (np.array(each.classification) == 2 for each in (survey, laspy.read(other_path)))
    print(json.dumps({"differ": 100 * np.mean(theirs != found), "missed": 100 * np.mean(~found[theirs])}))


if __name__ == "__main__":
    main(*sys.argv[1:])
