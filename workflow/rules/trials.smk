"""Trials run in independent jobs, and merge into one cube an experiment."""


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
        arguments=lambda wildcards, output: json.dumps(
            job_fields(job_of(wildcards)) | {"output": output[0]}
        ),
    shell:
        "{STEP:q} rbfgrow.study.batch.run_job {params.arguments:q} {log:q}"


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
        layout=lambda wildcards: json.dumps(experiment_plan(wildcards).layout),
        code=code_of("rbfgrow.study.cube"),
    # A script, because the names of ten thousand inputs do not fit on a command line.
    script:
        "../scripts/merge.py"
