# Tables, figures and the report, from the cubes alone. Each group of exhibits is one rule.
# On a cluster they share one job.

for group_name, exhibits in EXHIBITS.items():

    rule:
        name:
            group_name
        input:
            exhibit_inputs(exhibits),
        output:
            [
                report(
                    f"results/{{study}}/{file}",
                    caption="../report/exhibit.rst",
                    category=Path(file).parent.name.title(),
                    labels={"name": Path(file).stem, "title": title},
                )
                for file, title in exhibits.shown.items()
            ],
            [f"results/{{study}}/{file}" for file in exhibits.other_outputs],
        log:
            f"results/{{study}}/logs/exhibits/{group_name}.log",
        wildcard_constraints:
            study="|".join(map(re.escape, exhibits.studies)),
        group:
            "exhibits"
        conda:
            ENVIRONMENT
        params:
            step=step,
            arguments=exhibit_arguments(exhibits),
            code=code_of("rbfgrow.reporting.exhibits", exhibits.maker),
        shell:
            "{params.step:q} rbfgrow.reporting.exhibits.make_exhibits {params.arguments:q} {log:q}"


rule html_report:
    input:
        lambda wildcards: [*exhibits_of(wildcards.study), *cubes_of(wildcards.study)],
    output:
        report("results/{study}/report.html", caption="../report/report.rst", category="Report"),
    log:
        "results/{study}/logs/report.log",
    group:
        "exhibits"
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=report_arguments,
        code=code_of("rbfgrow.reporting.report"),
        template=digest(REPORT_TEMPLATE.read_text(encoding="utf-8")),
    shell:
        "{params.step:q} rbfgrow.reporting.report.write_report {params.arguments:q} {log:q}"
