"""cleanlab on stored vectors. Arguments: METHOD INPUTS. Prints JSON."""

import json
import sys
import time
import warnings

import numpy as np
from cleanlab import Datalab
from cleanlab.filter import find_label_issues
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

warnings.simplefilter("ignore")


def datalab(vectors, labels):
    """Its whole audit, given the vectors."""
    lab = Datalab({"label": labels}, label_name="label", verbosity=0)
    lab.find_issues(features=vectors)
    return lab.get_issues("label")["is_label_issue"].to_numpy()


def confident_learning(vectors, labels):
    """Its recipe for a classifier's held-out probabilities. Unit vectors need little regularisation."""
    probabilities = cross_val_predict(LogisticRegression(C=100), vectors, labels, method="predict_proba")
    return find_label_issues(labels, probabilities, n_jobs=1)


if __name__ == "__main__":  # Datalab starts processes
    stored, method = np.load(sys.argv[2]), globals()[sys.argv[1]]
    vectors, trials = stored["vectors"], stored["labels"]
    start = time.perf_counter()
    flagged = [np.flatnonzero(method(vectors, labels)).tolist() for labels in trials]
    print(json.dumps({"seconds": time.perf_counter() - start, "flagged": flagged}))
