"""What an analyst would write to go from a CSV file to a saved tree: FILE TARGET DEPTH OUT."""

import pickle
import sys

import pandas
from sklearn.tree import DecisionTreeClassifier

file, target, depth, out = sys.argv[1:]
frame = pandas.read_csv(file)
y = frame.pop(target)
tree = DecisionTreeClassifier(max_depth=int(depth), random_state=0).fit(pandas.get_dummies(frame), y)
with open(out, "wb") as saved:
    pickle.dump(tree, saved)
print(f"{tree.get_n_leaves()} leaves")
