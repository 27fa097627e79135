# The workflow is workflow/Snakefile. Rules of your own can go below.

workflow.include("workflow/Snakefile", overwrite_default_target=True)
