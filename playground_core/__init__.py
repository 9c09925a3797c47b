"""Classical machine learning in NumPy, written to be read."""

from playground_core.cluster import DBSCAN, AgglomerativeClustering, GaussianMixture, KMeans
from playground_core.decomposition import PCA
from playground_core.discriminant import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from playground_core.ensembles import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from playground_core.explain_model import explain, explain_training
from playground_core.gaussian_process import GaussianProcessRegressor
from playground_core.lab.notebook.experiment import Experiment
from playground_core.lab.notebook.plot import plot
from playground_core.linear import (
    ElasticNet,
    GradientDescentRegressor,
    Lasso,
    LinearRegression,
    LogisticRegression,
    Ridge,
    SplineRegressor,
)
from playground_core.naive_bayes import (
    BernoulliNB,
    CategoricalNB,
    GaussianNB,
    MixedNB,
    MultinomialNB,
)
from playground_core.neighbors import KNeighborsClassifier, KNeighborsRegressor
from playground_core.neural import MLPClassifier, MLPRegressor, Perceptron
from playground_core.numerics.surface import decision_surface
from playground_core.svm import SVC, SVR
from playground_core.trees import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
)

__all__ = [
    "DBSCAN",
    "PCA",
    "SVC",
    "SVR",
    "AdaBoostClassifier",
    "AgglomerativeClustering",
    "BernoulliNB",
    "C45Classifier",
    "CategoricalNB",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ElasticNet",
    "Experiment",
    "GaussianMixture",
    "GaussianNB",
    "GaussianProcessRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "GradientDescentRegressor",
    "ID3Classifier",
    "KMeans",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "Lasso",
    "LinearDiscriminantAnalysis",
    "LinearRegression",
    "LogisticRegression",
    "MLPClassifier",
    "MLPRegressor",
    "MixedNB",
    "MultinomialNB",
    "Perceptron",
    "QuadraticDiscriminantAnalysis",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Ridge",
    "SplineRegressor",
    "decision_surface",
    "explain",
    "explain_training",
    "plot",
]
