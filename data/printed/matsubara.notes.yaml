# What we know of the numbers in matsubara.csv. README.md in this folder explains the keys.
name: Matsubara (2024)
title: Wasserstein Gradient Boosting
citation: T. Matsubara, arXiv:2405.09536
quoted: [Deep ensembles, NGBoost, WGBoost, MC dropout, Concrete dropout, Deep evidential regression]
remark: >-
  Quoted values were not run here. They are all six methods of Table 1 of Matsubara, Wasserstein
  Gradient Boosting (2024), which takes deep ensembles from Lakshminarayanan et al. (2017) and NGBoost
  from Duan et al. (2020). Their authors may have drawn other splits by the same rule, so no test is
  made. Methods that model a whole density, and not a Gaussian, report lower values on some sets.
