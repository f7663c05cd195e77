"""What Prefect's server has recorded of a collection's latest run."""

from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.sorting import FlowRunSort


def latest_flow_run(folder):
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(sort=FlowRunSort.START_TIME_DESC)
    return next(run for run in runs if run.parameters.get("collection") == str(folder))


def task_graph(folder):
    """Each task's state by its name, and every (earlier, later) pair that a path joins, less their subjects."""
    with get_client(sync_client=True) as client:
        own = FlowRunFilter(id={"any_": [latest_flow_run(folder).id]})
        tasks = {task.id: task for task in client.read_task_runs(flow_run_filter=own)}

    def before(task):
        parents = [tasks[one.id] for inputs in task.task_inputs.values() for one in inputs if one.id in tasks]
        return {name for parent in parents for name in {parent.name.partition(":")[0]} | before(parent)}

    paths = {(earlier, task.name.partition(":")[0]) for task in tasks.values() for earlier in before(task)}
    return {task.name: task.state_name for task in tasks.values()}, paths
