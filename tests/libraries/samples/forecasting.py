import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import train_test_split

df = pd.read_csv("sales.csv", parse_dates=["date"], index_col="date")


def report(df, columns):
    train, test = df[:-90], df[-90:]
    print(Ridge().fit(train[columns], train["next"]).score(test[columns], test["next"]))
# %% ARIMA fitted on the whole series
from statsmodels.tsa.arima.model import ARIMA
train, test = df["sales"][:-30], df["sales"][-30:]
fitted = ARIMA(df["sales"], order=(1, 1, 1)).fit()  # leaky SPL202
fitted = ARIMA(train, order=(1, 1, 1)).fit()  # clean
print(mean_absolute_error(test, fitted.predict(test.index[0], test.index[-1])))
# %% An order chosen on the test rows
train, test = df["sales"][:-30], df["sales"][-30:]
results = {}
for p in range(1, most):
    fitted = sm.tsa.statespace.SARIMAX(train, order=(p, 1, 0)).fit(disp=False)
    results[p] = mean_absolute_error(test, fitted.get_forecast(30).predicted_mean)  # leaky
    results[p] = fitted.aic  # clean
print(min(results, key=results.get))  # SPL501
# %% Smoothing on a random split
from statsmodels.tsa.holtwinters import SimpleExpSmoothing
train, test = train_test_split(df["sales"])  # leaky SPL301
train, test = train_test_split(df["sales"], shuffle=False)  # clean
print(mean_absolute_error(test, SimpleExpSmoothing(train).fit(0.2).forecast(len(test))))
# %% Walking forward
from statsmodels.tsa.arima.model import ARIMA
train, test = df["sales"].values[:-30], df["sales"].values[-30:]
history, predictions = [x for x in train], []
for t in range(len(test)):
    predictions.append(ARIMA(history, order=(5, 1, 0)).fit().forecast()[0])
    history.append(test[t])
print(mean_absolute_error(test, predictions))
# %% Least squares
train, test = df[:-90], df[-90:]
fitted = sm.OLS(df["sales"], sm.add_constant(df[["price"]])).fit()  # leaky SPL202
fitted = sm.OLS(train["sales"], sm.add_constant(train[["price"]])).fit()  # clean
print(sm.tools.eval_measures.rmse(test["sales"], fitted.predict(sm.add_constant(test[["price"]]))))
# %% A formula with a feature made from the label
import statsmodels.formula.api as smf
df["sales_usd"] = df["sales"] * 1.3
train, test = df[:-90], df[-90:]
fitted = smf.ols("sales ~ price + np.log(sales_usd)", data=train).fit()  # leaky SPL602
fitted = smf.ols("sales ~ price + C(store)", data=train).fit()  # clean
print(mean_absolute_error(test["sales"], fitted.predict(test)))
# %% A two-sided decomposition
from statsmodels.tsa.seasonal import seasonal_decompose
df["trend"] = seasonal_decompose(df["sales"], period=7).trend  # leaky SPL304
df["trend"] = seasonal_decompose(df["sales"], period=7, two_sided=False).trend  # clean
df["next"] = df["sales"].shift(-1)
report(df, ["trend"])
# %% STL
df["trend"] = sm.tsa.STL(df["sales"]).fit().trend  # SPL304
df["next"] = df["sales"].shift(-1)
report(df, ["trend", "price"])  # leaky
report(df, ["price"])  # clean
# %% The Hodrick-Prescott filter
cycle, trend = sm.tsa.filters.hpfilter(df["sales"], 1600)  # leaky SPL304
trend = df["sales"].ewm(span=10).mean()  # clean
df["trend"], df["next"] = trend, df["sales"].shift(-1)
report(df, ["trend"])
# %% A filter that runs both ways
from scipy import signal
b, a = signal.butter(2, 0.1)
df["smooth"] = signal.filtfilt(b, a, df["sales"])  # leaky SPL304
df["smooth"] = signal.lfilter(b, a, df["sales"])  # clean
df["next"] = df["sales"].shift(-1)
report(df, ["smooth"])
# %% Prophet
from prophet import Prophet
history = df.reset_index().rename(columns={"date": "ds", "sales": "y"})
train, test = history[:-90], history[-90:]
model = Prophet().add_regressor("price")
model.fit(history)  # leaky SPL202
model.fit(train)  # clean
print(mean_absolute_error(test["y"], model.predict(test)["yhat"]))
# %% Prophet's future frame
from fbprophet import Prophet
train, test = df[:-90], df[-90:]
model = Prophet().fit(df)  # leaky SPL202
model = Prophet().fit(train)  # clean
forecast = model.predict(model.make_future_dataframe(periods=90))
print(mean_absolute_error(test["y"], forecast["yhat"].tail(90)))
# %% Prophet's own folds
from prophet import Prophet
from prophet.diagnostics import cross_validation
df["price"] = df["price"].fillna(df["price"].mean())  # leaky SPL103
print(cross_validation(Prophet().add_regressor("price").fit(df), horizon="30 days"))
# %% pmdarima
import pmdarima as pm
train, test = pm.model_selection.train_test_split(df["sales"], test_size=30)
model = pm.auto_arima(df["sales"], m=7)  # leaky SPL202
model = pm.auto_arima(train, m=7)  # clean
print(pm.metrics.smape(test, model.predict(n_periods=30)))
# %% pmdarima's folds move forward
from pmdarima import ARIMA, model_selection
print(model_selection.cross_val_score(ARIMA((1, 1, 1)), df["sales"], scoring="smape"))
# %% sktime
from sktime.forecasting.theta import ThetaForecaster
from sktime.performance_metrics.forecasting import mean_absolute_percentage_error
from sktime.split import temporal_train_test_split
from sktime.transformations.series.detrend import Deseasonalizer
y = df["sales"]
y = Deseasonalizer(sp=7).fit_transform(y)  # leaky SPL101
y_train, y_test = temporal_train_test_split(y, test_size=36)
forecaster = ThetaForecaster().fit(y_train, fh=[1, 2, 3])
print(mean_absolute_percentage_error(y_test, forecaster.predict(y_test.index)))
# %% sktime's backtest
from sktime.forecasting.model_evaluation import evaluate
from sktime.forecasting.model_selection import ExpandingWindowSplitter
from sktime.forecasting.naive import NaiveForecaster
from sktime.transformations.series.boxcox import BoxCoxTransformer, LogTransformer
y = BoxCoxTransformer().fit_transform(df["sales"])  # leaky SPL103
y = LogTransformer().fit_transform(df["sales"])  # clean
print(evaluate(forecaster=NaiveForecaster(), y=y, cv=ExpandingWindowSplitter(fh=1)))
# %% Downloaded prices
import yfinance as yf
prices = yf.download("AAPL", start="2015-01-01")
train, test = train_test_split(prices)  # leaky SPL301
train, test = train_test_split(prices, shuffle=False)  # clean
print(Ridge().fit(train[["Open"]], train["Close"]).score(test[["Open"]], test["Close"]))
# %% A ticker's history
import yfinance as yf
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
prices = yf.Ticker("MSFT").history(period="5y")
print(cross_val_score(Ridge(), prices[["Open"]], prices["Close"], cv=5))  # leaky SPL302
print(cross_val_score(Ridge(), prices[["Open"]], prices["Close"], cv=TimeSeriesSplit()))  # clean
# %% A data reader
import pandas_datareader.data as web
prices = web.DataReader("GE", "stooq", start, end)
train, test = train_test_split(prices)  # leaky SPL301
train, test = prices[:-100], prices[-100:]  # clean
print(Ridge().fit(train[["Open"]], train["Close"]).score(test[["Open"]], test["Close"]))
# %% Results that are extended row by row
train, test = df["sales"][:-30], df["sales"][-30:]
fitted, predictions = sm.tsa.SARIMAX(train).fit(), []
for value in test:
    predictions.append(fitted.forecast(1))
    fitted = fitted.append([value])
print(mean_absolute_error(test, predictions))
# %% A final fit on everything, after the score
train, test = df["sales"][:-30], df["sales"][-30:]
print(mean_absolute_error(test, sm.tsa.ARIMA(train).fit().forecast(30)))
print(sm.tsa.ARIMA(df["sales"]).fit().forecast(30))
# %% Exogenous columns scaled on all rows
from sklearn.preprocessing import StandardScaler
exog = StandardScaler().fit_transform(df[["price"]])  # leaky SPL101
exog = np.log(df[["price"]])  # clean
fitted = sm.tsa.SARIMAX(df["sales"][:-30], exog=exog[:-30]).fit()
print(mean_absolute_error(df["sales"][-30:], fitted.forecast(30, exog=exog[-30:])))
# %% A refit for each day
errors = []
for day in range(100, len(df)):
    fitted = sm.tsa.AutoReg(df["sales"].iloc[:day], lags=7).fit()
    errors.append(mean_absolute_error(df["sales"].iloc[day : day + 1], fitted.forecast(1)))
print(np.mean(errors))
# %% A filter along each row's own signal
from scipy.signal import savgol_filter
spectra = savgol_filter(df.drop(columns="sales").values, 11, 2)
model = Ridge().fit(spectra[:-90], df["sales"][:-90])
print(model.score(spectra[-90:], df["sales"][-90:]))
