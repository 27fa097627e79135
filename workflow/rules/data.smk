# Raw files and users' tables become arrays, in files named by a hash of their content.


rule fetch:
    output:
        "data/raw/{dataset}/source.json",
    log:
        "data/logs/fetch/{dataset}.log",
    priority: FIRST
    localrule: True  # compute nodes often have no network
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=lambda wildcards, output: json.dumps(dataset_arguments(wildcards, output)),
    shell:
        "{params.step:q} rbfgrow.study.sources.fetch_benchmark {params.arguments:q} {log:q}"


rule normalise:
    input:
        "data/raw/{dataset}/source.json",
    output:
        "data/normalised/{dataset}.{digest}.npz",
    log:
        "data/logs/normalise/{dataset}.{digest}.log",
    priority: FIRST
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=lambda wildcards, input, output: json.dumps(
            dataset_arguments(wildcards, output) | {"fetched": unprefixed(input[0])}
        ),
    shell:
        "{params.step:q} rbfgrow.study.sources.normalise_benchmark {params.arguments:q} {log:q}"


rule read_table:
    input:
        files_of_dataset,
    output:
        "data/tables/{dataset}.{digest}.npz",
    log:
        "data/logs/read_table/{dataset}.{digest}.log",
    priority: FIRST
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=lambda wildcards, output: json.dumps(dataset_arguments(wildcards, output)),
    shell:
        "{params.step:q} rbfgrow.study.sources.read_user_table {params.arguments:q} {log:q}"
