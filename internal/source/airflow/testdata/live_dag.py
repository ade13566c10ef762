"""The DAG of the slow test. Its last task runs until the test creates the file that it waits for."""

import os
import time
from datetime import timedelta

from airflow.sdk import dag, task


@dag(schedule=None)
def live():
    @task
    def mapped(n, ti=None):
        if n == 1 and ti.try_number == 1:
            raise RuntimeError("first try")

    @task
    def flaky(ti=None):
        if ti.try_number == 1:
            raise RuntimeError("first try")

    @task
    def gate():
        while not os.path.exists(os.path.join(os.environ["AIRFLOW_HOME"], "open")):
            time.sleep(0.2)

    retrying = {"retries": 1, "retry_delay": timedelta(seconds=1)}
    [mapped.override(**retrying).expand(n=[0, 1]), flaky.override(**retrying)()] >> gate()


live()
