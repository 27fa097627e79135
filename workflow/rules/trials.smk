# Trials run in independent jobs, and merge into one cube an experiment.

from snakemake.jobs import Job

# Snakemake 9.27 asks of each input whether it is a pipe by searching all the job's dependencies,
# which is quadratic in a cube's trials. None of them is a pipe.
if is_pipe := getattr(Job, "is_pipe_or_service_input", None):
    Job.is_pipe_or_service_input = lambda job, path: path[-4:] != ".npz" and is_pipe(job, path)


rule trials:
    input:
        prepared_rows,
    output:
        "results/{study}/trials/{experiment}/{dataset}/{algorithm}/{seeds}.{digest}.npz",
    log:
        "results/{study}/logs/trials/{experiment}/{dataset}/{algorithm}/{seeds}.{digest}.log",
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=lambda wildcards, output: json.dumps(
            job_fields(job_of(wildcards)) | {"output": output[0]}
        ),
    shell:
        "{params.step:q} rbfgrow.study.batch.run_job {params.arguments:q} {log:q}"


rule cube:
    input:
        lambda wildcards: list(experiment_plan(wildcards).jobs),
    output:
        cube="results/{study}/cubes/{experiment}.nc",
        stored="results/{study}/cubes/{experiment}.stored.npz",
    log:
        "results/{study}/logs/cube/{experiment}.log",
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=merge_arguments,
        code=code_of("rbfgrow.study.cube"),
    shell:
        # Through a pipe, because the names of ten thousand inputs do not fit on a command line.
        "printf %s {params.arguments:q} | {params.step:q} rbfgrow.study.cube.merge_jobs - {log:q}"
