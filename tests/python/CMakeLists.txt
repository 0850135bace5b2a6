foreach(name collectives failures draft programs export)
  meshfold_pytest(python_${name} test_${name}.py)
endforeach()
meshfold_pytest(python_gpu test_gpu.py LABELS gpu)
