import argparse, copy, glob, itertools, joblib, json, keras, optuna, os, pickle, random, torch
import lightgbm as lgb, matplotlib.pyplot as plt, numpy as np, pandas as pd, tensorflow as tf
import torch.nn.functional as F, xgboost as xgb, yfinance as yf
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import itemgetter
from pathlib import Path
from types import SimpleNamespace
from catboost import CatBoostClassifier, CatBoostRegressor, Pool
from hyperopt import fmin, hp, tpe, STATUS_OK
from imblearn.combine import SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from imblearn.pipeline import Pipeline as ImbPipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize, minimize_scalar
from scipy.signal import butter, filtfilt, lfilter, savgol_filter
from scipy.stats import zscore
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.ensemble import (
    ExtraTreesClassifier, GradientBoostingClassifier, GradientBoostingRegressor,
    HistGradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor,
)
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import RFE, SelectKBest, f_classif, mutual_info_classif
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import (
    Lasso, LassoCV, LinearRegression, LogisticRegression, Ridge, RidgeCV, SGDClassifier,
)
from sklearn.metrics import (
    accuracy_score, classification_report, f1_score, log_loss, mean_absolute_error,
    mean_squared_error, precision_recall_curve, r2_score, roc_auc_score, roc_curve,
)
from sklearn.model_selection import (
    GridSearchCV, GroupKFold, GroupShuffleSplit, KFold, LeaveOneGroupOut, LeaveOneOut,
    ParameterGrid, RandomizedSearchCV, RepeatedKFold, ShuffleSplit, StratifiedGroupKFold,
    StratifiedKFold, StratifiedShuffleSplit, TimeSeriesSplit, cross_val_predict, cross_val_score,
    cross_validate, train_test_split,
)
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    LabelEncoder, MinMaxScaler, Normalizer, OneHotEncoder, OrdinalEncoder, PolynomialFeatures,
    RobustScaler, StandardScaler, TargetEncoder, scale,
)
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import resample, shuffle
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.seasonal import STL, seasonal_decompose
from tensorflow.keras.preprocessing.sequence import pad_sequences
from tensorflow.keras.preprocessing.text import Tokenizer
from torch import nn
from torch.utils.data import (
    ConcatDataset, DataLoader, Dataset, Subset, SubsetRandomSampler, TensorDataset, random_split,
)
from xgboost import XGBClassifier, XGBRegressor
