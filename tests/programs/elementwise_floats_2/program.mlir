module @jit_functions attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=2]> {stablehlo.mesh = {axes = [{name = "x", size = 2 : i64}]}}
  func.func public @main(%arg0: tensor<2x20xf64>, %arg1: tensor<2x20xf32>, %arg2: tensor<2x20xf16>, %arg3: tensor<2x20xbf16>) -> (tensor<40x20xf64> {jax.result_info = "result[0]"}, tensor<40x20xf32> {jax.result_info = "result[1]"}, tensor<40x20xf16> {jax.result_info = "result[2]"}, tensor<40x20xbf16> {jax.result_info = "result[3]"}) {
    %0:4 = sdy.manual_computation(%arg0, %arg1, %arg2, %arg3) in_shardings=[<@mesh, [{}, {"x"}]>, <@mesh, [{}, {"x"}]>, <@mesh, [{}, {"x"}]>, <@mesh, [{}, {"x"}]>] out_shardings=[<@mesh, [{}, {"x"}]>, <@mesh, [{}, {"x"}]>, <@mesh, [{}, {"x"}]>, <@mesh, [{}, {"x"}]>] manual_axes={"x"} (%arg4: tensor<2x10xf64>, %arg5: tensor<2x10xf32>, %arg6: tensor<2x10xf16>, %arg7: tensor<2x10xbf16>) {
      %1 = stablehlo.slice %arg4 [0:1, 0:10] : (tensor<2x10xf64>) -> tensor<1x10xf64>
      %2 = stablehlo.reshape %1 : (tensor<1x10xf64>) -> tensor<10xf64>
      %3 = stablehlo.slice %arg4 [1:2, 0:10] : (tensor<2x10xf64>) -> tensor<1x10xf64>
      %4 = stablehlo.reshape %3 : (tensor<1x10xf64>) -> tensor<10xf64>
      %5 = stablehlo.negate %2 : tensor<10xf64>
      %6 = stablehlo.abs %2 : tensor<10xf64>
      %7 = stablehlo.sign %2 : tensor<10xf64>
      %8 = stablehlo.floor %2 : tensor<10xf64>
      %9 = stablehlo.ceil %2 : tensor<10xf64>
      %10 = stablehlo.round_nearest_afz %2 : tensor<10xf64>
      %11 = func.call @round(%2) : (tensor<10xf64>) -> tensor<10xf64>
      %12 = stablehlo.cbrt %2 : tensor<10xf64>
      %13 = stablehlo.exponential %2 : tensor<10xf64>
      %14 = stablehlo.exponential_minus_one %2 : tensor<10xf64>
      %15 = stablehlo.negate %2 : tensor<10xf64>
      %16 = stablehlo.exponential %15 : tensor<10xf64>
      %cst = stablehlo.constant dense<1.000000e+00> : tensor<f64>
      %17 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<10xf64>
      %18 = stablehlo.add %17, %16 : tensor<10xf64>
      %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f64>
      %19 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f64>) -> tensor<10xf64>
      %20 = stablehlo.divide %19, %18 : tensor<10xf64>
      %21 = stablehlo.tanh %2 : tensor<10xf64>
      %22 = stablehlo.sine %2 : tensor<10xf64>
      %23 = stablehlo.cosine %2 : tensor<10xf64>
      %24 = chlo.square %2 : tensor<10xf64> -> tensor<10xf64>
      %25 = chlo.erf %2 : tensor<10xf64> -> tensor<10xf64>
      %26 = chlo.erfc %2 : tensor<10xf64> -> tensor<10xf64>
      %27 = stablehlo.sqrt %2 : tensor<10xf64>
      %28 = stablehlo.rsqrt %2 : tensor<10xf64>
      %29 = stablehlo.log %2 : tensor<10xf64>
      %30 = stablehlo.log_plus_one %2 : tensor<10xf64>
      %31 = stablehlo.tan %2 : tensor<10xf64>
      %32 = stablehlo.is_finite %2 : (tensor<10xf64>) -> tensor<10xi1>
      %33 = stablehlo.add %2, %4 : tensor<10xf64>
      %34 = stablehlo.subtract %2, %4 : tensor<10xf64>
      %35 = stablehlo.multiply %2, %4 : tensor<10xf64>
      %36 = stablehlo.divide %2, %4 : tensor<10xf64>
      %37 = stablehlo.remainder %2, %4 : tensor<10xf64>
      %38 = stablehlo.power %2, %4 : tensor<10xf64>
      %39 = stablehlo.minimum %2, %4 : tensor<10xf64>
      %40 = stablehlo.maximum %2, %4 : tensor<10xf64>
      %41 = stablehlo.atan2 %2, %4 : tensor<10xf64>
      %42 = stablehlo.compare EQ, %2, %4, FLOAT : (tensor<10xf64>, tensor<10xf64>) -> tensor<10xi1>
      %43 = stablehlo.compare NE, %2, %4, FLOAT : (tensor<10xf64>, tensor<10xf64>) -> tensor<10xi1>
      %44 = stablehlo.compare LT, %2, %4, FLOAT : (tensor<10xf64>, tensor<10xf64>) -> tensor<10xi1>
      %45 = stablehlo.compare LE, %2, %4, FLOAT : (tensor<10xf64>, tensor<10xf64>) -> tensor<10xi1>
      %46 = stablehlo.compare GT, %2, %4, FLOAT : (tensor<10xf64>, tensor<10xf64>) -> tensor<10xi1>
      %47 = stablehlo.compare GE, %2, %4, FLOAT : (tensor<10xf64>, tensor<10xf64>) -> tensor<10xi1>
      %48 = stablehlo.compare GT, %2, %4, FLOAT : (tensor<10xf64>, tensor<10xf64>) -> tensor<10xi1>
      %49 = stablehlo.negate %4 : tensor<10xf64>
      %50 = func.call @_where(%48, %2, %49) : (tensor<10xi1>, tensor<10xf64>, tensor<10xf64>) -> tensor<10xf64>
      %51 = stablehlo.abs %4 : tensor<10xf64>
      %cst_1 = stablehlo.constant dense<-1.000000e+00> : tensor<f64>
      %52 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f64>) -> tensor<10xf64>
      %53 = stablehlo.clamp %52, %2, %51 : tensor<10xf64>
      %54 = stablehlo.convert %32 : (tensor<10xi1>) -> tensor<10xf64>
      %55 = stablehlo.convert %42 : (tensor<10xi1>) -> tensor<10xf64>
      %56 = stablehlo.convert %43 : (tensor<10xi1>) -> tensor<10xf64>
      %57 = stablehlo.convert %44 : (tensor<10xi1>) -> tensor<10xf64>
      %58 = stablehlo.convert %45 : (tensor<10xi1>) -> tensor<10xf64>
      %59 = stablehlo.convert %46 : (tensor<10xi1>) -> tensor<10xf64>
      %60 = stablehlo.convert %47 : (tensor<10xi1>) -> tensor<10xf64>
      %61 = stablehlo.broadcast_in_dim %5, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %62 = stablehlo.broadcast_in_dim %6, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %63 = stablehlo.broadcast_in_dim %7, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %64 = stablehlo.broadcast_in_dim %8, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %65 = stablehlo.broadcast_in_dim %9, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %66 = stablehlo.broadcast_in_dim %10, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %67 = stablehlo.broadcast_in_dim %11, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %68 = stablehlo.broadcast_in_dim %12, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %69 = stablehlo.broadcast_in_dim %13, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %70 = stablehlo.broadcast_in_dim %14, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %71 = stablehlo.broadcast_in_dim %20, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %72 = stablehlo.broadcast_in_dim %21, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %73 = stablehlo.broadcast_in_dim %22, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %74 = stablehlo.broadcast_in_dim %23, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %75 = stablehlo.broadcast_in_dim %24, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %76 = stablehlo.broadcast_in_dim %25, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %77 = stablehlo.broadcast_in_dim %26, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %78 = stablehlo.broadcast_in_dim %27, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %79 = stablehlo.broadcast_in_dim %28, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %80 = stablehlo.broadcast_in_dim %29, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %81 = stablehlo.broadcast_in_dim %30, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %82 = stablehlo.broadcast_in_dim %31, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %83 = stablehlo.broadcast_in_dim %54, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %84 = stablehlo.broadcast_in_dim %33, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %85 = stablehlo.broadcast_in_dim %34, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %86 = stablehlo.broadcast_in_dim %35, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %87 = stablehlo.broadcast_in_dim %36, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %88 = stablehlo.broadcast_in_dim %37, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %89 = stablehlo.broadcast_in_dim %38, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %90 = stablehlo.broadcast_in_dim %39, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %91 = stablehlo.broadcast_in_dim %40, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %92 = stablehlo.broadcast_in_dim %41, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %93 = stablehlo.broadcast_in_dim %55, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %94 = stablehlo.broadcast_in_dim %56, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %95 = stablehlo.broadcast_in_dim %57, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %96 = stablehlo.broadcast_in_dim %58, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %97 = stablehlo.broadcast_in_dim %59, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %98 = stablehlo.broadcast_in_dim %60, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %99 = stablehlo.broadcast_in_dim %50, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %100 = stablehlo.broadcast_in_dim %53, dims = [1] : (tensor<10xf64>) -> tensor<1x10xf64>
      %101 = stablehlo.concatenate %61, %62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, dim = 0 : (tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>) -> tensor<16x10xf64>
      %102 = stablehlo.concatenate %77, %78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, dim = 0 : (tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>) -> tensor<16x10xf64>
      %103 = stablehlo.concatenate %93, %94, %95, %96, %97, %98, %99, %100, dim = 0 : (tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>, tensor<1x10xf64>) -> tensor<8x10xf64>
      %104 = stablehlo.concatenate %101, %102, %103, dim = 0 : (tensor<16x10xf64>, tensor<16x10xf64>, tensor<8x10xf64>) -> tensor<40x10xf64>
      %105 = stablehlo.slice %arg5 [0:1, 0:10] : (tensor<2x10xf32>) -> tensor<1x10xf32>
      %106 = stablehlo.reshape %105 : (tensor<1x10xf32>) -> tensor<10xf32>
      %107 = stablehlo.slice %arg5 [1:2, 0:10] : (tensor<2x10xf32>) -> tensor<1x10xf32>
      %108 = stablehlo.reshape %107 : (tensor<1x10xf32>) -> tensor<10xf32>
      %109 = stablehlo.negate %106 : tensor<10xf32>
      %110 = stablehlo.abs %106 : tensor<10xf32>
      %111 = stablehlo.sign %106 : tensor<10xf32>
      %112 = stablehlo.floor %106 : tensor<10xf32>
      %113 = stablehlo.ceil %106 : tensor<10xf32>
      %114 = stablehlo.round_nearest_afz %106 : tensor<10xf32>
      %115 = func.call @round_0(%106) : (tensor<10xf32>) -> tensor<10xf32>
      %116 = stablehlo.cbrt %106 : tensor<10xf32>
      %117 = stablehlo.exponential %106 : tensor<10xf32>
      %118 = stablehlo.exponential_minus_one %106 : tensor<10xf32>
      %119 = stablehlo.negate %106 : tensor<10xf32>
      %120 = stablehlo.exponential %119 : tensor<10xf32>
      %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %121 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<10xf32>
      %122 = stablehlo.add %121, %120 : tensor<10xf32>
      %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %123 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<10xf32>
      %124 = stablehlo.divide %123, %122 : tensor<10xf32>
      %125 = stablehlo.tanh %106 : tensor<10xf32>
      %126 = stablehlo.sine %106 : tensor<10xf32>
      %127 = stablehlo.cosine %106 : tensor<10xf32>
      %128 = chlo.square %106 : tensor<10xf32> -> tensor<10xf32>
      %129 = chlo.erf %106 : tensor<10xf32> -> tensor<10xf32>
      %130 = chlo.erfc %106 : tensor<10xf32> -> tensor<10xf32>
      %131 = stablehlo.sqrt %106 : tensor<10xf32>
      %132 = stablehlo.rsqrt %106 : tensor<10xf32>
      %133 = stablehlo.log %106 : tensor<10xf32>
      %134 = stablehlo.log_plus_one %106 : tensor<10xf32>
      %135 = stablehlo.tan %106 : tensor<10xf32>
      %136 = stablehlo.is_finite %106 : (tensor<10xf32>) -> tensor<10xi1>
      %137 = stablehlo.add %106, %108 : tensor<10xf32>
      %138 = stablehlo.subtract %106, %108 : tensor<10xf32>
      %139 = stablehlo.multiply %106, %108 : tensor<10xf32>
      %140 = stablehlo.divide %106, %108 : tensor<10xf32>
      %141 = stablehlo.remainder %106, %108 : tensor<10xf32>
      %142 = stablehlo.power %106, %108 : tensor<10xf32>
      %143 = stablehlo.minimum %106, %108 : tensor<10xf32>
      %144 = stablehlo.maximum %106, %108 : tensor<10xf32>
      %145 = stablehlo.atan2 %106, %108 : tensor<10xf32>
      %146 = stablehlo.compare EQ, %106, %108, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
      %147 = stablehlo.compare NE, %106, %108, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
      %148 = stablehlo.compare LT, %106, %108, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
      %149 = stablehlo.compare LE, %106, %108, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
      %150 = stablehlo.compare GT, %106, %108, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
      %151 = stablehlo.compare GE, %106, %108, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
      %152 = stablehlo.compare GT, %106, %108, FLOAT : (tensor<10xf32>, tensor<10xf32>) -> tensor<10xi1>
      %153 = stablehlo.negate %108 : tensor<10xf32>
      %154 = func.call @_where_1(%152, %106, %153) : (tensor<10xi1>, tensor<10xf32>, tensor<10xf32>) -> tensor<10xf32>
      %155 = stablehlo.abs %108 : tensor<10xf32>
      %cst_4 = stablehlo.constant dense<-1.000000e+00> : tensor<f32>
      %156 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<10xf32>
      %157 = stablehlo.clamp %156, %106, %155 : tensor<10xf32>
      %158 = stablehlo.convert %136 : (tensor<10xi1>) -> tensor<10xf32>
      %159 = stablehlo.convert %146 : (tensor<10xi1>) -> tensor<10xf32>
      %160 = stablehlo.convert %147 : (tensor<10xi1>) -> tensor<10xf32>
      %161 = stablehlo.convert %148 : (tensor<10xi1>) -> tensor<10xf32>
      %162 = stablehlo.convert %149 : (tensor<10xi1>) -> tensor<10xf32>
      %163 = stablehlo.convert %150 : (tensor<10xi1>) -> tensor<10xf32>
      %164 = stablehlo.convert %151 : (tensor<10xi1>) -> tensor<10xf32>
      %165 = stablehlo.broadcast_in_dim %109, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %166 = stablehlo.broadcast_in_dim %110, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %167 = stablehlo.broadcast_in_dim %111, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %168 = stablehlo.broadcast_in_dim %112, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %169 = stablehlo.broadcast_in_dim %113, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %170 = stablehlo.broadcast_in_dim %114, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %171 = stablehlo.broadcast_in_dim %115, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %172 = stablehlo.broadcast_in_dim %116, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %173 = stablehlo.broadcast_in_dim %117, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %174 = stablehlo.broadcast_in_dim %118, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %175 = stablehlo.broadcast_in_dim %124, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %176 = stablehlo.broadcast_in_dim %125, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %177 = stablehlo.broadcast_in_dim %126, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %178 = stablehlo.broadcast_in_dim %127, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %179 = stablehlo.broadcast_in_dim %128, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %180 = stablehlo.broadcast_in_dim %129, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %181 = stablehlo.broadcast_in_dim %130, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %182 = stablehlo.broadcast_in_dim %131, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %183 = stablehlo.broadcast_in_dim %132, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %184 = stablehlo.broadcast_in_dim %133, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %185 = stablehlo.broadcast_in_dim %134, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %186 = stablehlo.broadcast_in_dim %135, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %187 = stablehlo.broadcast_in_dim %158, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %188 = stablehlo.broadcast_in_dim %137, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %189 = stablehlo.broadcast_in_dim %138, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %190 = stablehlo.broadcast_in_dim %139, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %191 = stablehlo.broadcast_in_dim %140, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %192 = stablehlo.broadcast_in_dim %141, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %193 = stablehlo.broadcast_in_dim %142, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %194 = stablehlo.broadcast_in_dim %143, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %195 = stablehlo.broadcast_in_dim %144, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %196 = stablehlo.broadcast_in_dim %145, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %197 = stablehlo.broadcast_in_dim %159, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %198 = stablehlo.broadcast_in_dim %160, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %199 = stablehlo.broadcast_in_dim %161, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %200 = stablehlo.broadcast_in_dim %162, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %201 = stablehlo.broadcast_in_dim %163, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %202 = stablehlo.broadcast_in_dim %164, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %203 = stablehlo.broadcast_in_dim %154, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %204 = stablehlo.broadcast_in_dim %157, dims = [1] : (tensor<10xf32>) -> tensor<1x10xf32>
      %205 = stablehlo.concatenate %165, %166, %167, %168, %169, %170, %171, %172, %173, %174, %175, %176, %177, %178, %179, %180, dim = 0 : (tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>) -> tensor<16x10xf32>
      %206 = stablehlo.concatenate %181, %182, %183, %184, %185, %186, %187, %188, %189, %190, %191, %192, %193, %194, %195, %196, dim = 0 : (tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>) -> tensor<16x10xf32>
      %207 = stablehlo.concatenate %197, %198, %199, %200, %201, %202, %203, %204, dim = 0 : (tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>, tensor<1x10xf32>) -> tensor<8x10xf32>
      %208 = stablehlo.concatenate %205, %206, %207, dim = 0 : (tensor<16x10xf32>, tensor<16x10xf32>, tensor<8x10xf32>) -> tensor<40x10xf32>
      %209 = stablehlo.slice %arg6 [0:1, 0:10] : (tensor<2x10xf16>) -> tensor<1x10xf16>
      %210 = stablehlo.reshape %209 : (tensor<1x10xf16>) -> tensor<10xf16>
      %211 = stablehlo.slice %arg6 [1:2, 0:10] : (tensor<2x10xf16>) -> tensor<1x10xf16>
      %212 = stablehlo.reshape %211 : (tensor<1x10xf16>) -> tensor<10xf16>
      %213 = stablehlo.negate %210 : tensor<10xf16>
      %214 = stablehlo.abs %210 : tensor<10xf16>
      %215 = stablehlo.sign %210 : tensor<10xf16>
      %216 = stablehlo.floor %210 : tensor<10xf16>
      %217 = stablehlo.ceil %210 : tensor<10xf16>
      %218 = stablehlo.round_nearest_afz %210 : tensor<10xf16>
      %219 = func.call @round_2(%210) : (tensor<10xf16>) -> tensor<10xf16>
      %220 = stablehlo.cbrt %210 : tensor<10xf16>
      %221 = stablehlo.exponential %210 : tensor<10xf16>
      %222 = stablehlo.exponential_minus_one %210 : tensor<10xf16>
      %223 = stablehlo.negate %210 : tensor<10xf16>
      %224 = stablehlo.exponential %223 : tensor<10xf16>
      %cst_5 = stablehlo.constant dense<1.000000e+00> : tensor<f16>
      %225 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f16>) -> tensor<10xf16>
      %226 = stablehlo.add %225, %224 : tensor<10xf16>
      %cst_6 = stablehlo.constant dense<1.000000e+00> : tensor<f16>
      %227 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f16>) -> tensor<10xf16>
      %228 = stablehlo.divide %227, %226 : tensor<10xf16>
      %229 = stablehlo.tanh %210 : tensor<10xf16>
      %230 = stablehlo.sine %210 : tensor<10xf16>
      %231 = stablehlo.cosine %210 : tensor<10xf16>
      %232 = chlo.square %210 : tensor<10xf16> -> tensor<10xf16>
      %233 = chlo.erf %210 : tensor<10xf16> -> tensor<10xf16>
      %234 = chlo.erfc %210 : tensor<10xf16> -> tensor<10xf16>
      %235 = stablehlo.sqrt %210 : tensor<10xf16>
      %236 = stablehlo.rsqrt %210 : tensor<10xf16>
      %237 = stablehlo.log %210 : tensor<10xf16>
      %238 = stablehlo.log_plus_one %210 : tensor<10xf16>
      %239 = stablehlo.tan %210 : tensor<10xf16>
      %240 = stablehlo.is_finite %210 : (tensor<10xf16>) -> tensor<10xi1>
      %241 = stablehlo.add %210, %212 : tensor<10xf16>
      %242 = stablehlo.subtract %210, %212 : tensor<10xf16>
      %243 = stablehlo.multiply %210, %212 : tensor<10xf16>
      %244 = stablehlo.divide %210, %212 : tensor<10xf16>
      %245 = stablehlo.remainder %210, %212 : tensor<10xf16>
      %246 = stablehlo.power %210, %212 : tensor<10xf16>
      %247 = stablehlo.minimum %210, %212 : tensor<10xf16>
      %248 = stablehlo.maximum %210, %212 : tensor<10xf16>
      %249 = stablehlo.atan2 %210, %212 : tensor<10xf16>
      %250 = stablehlo.compare EQ, %210, %212, FLOAT : (tensor<10xf16>, tensor<10xf16>) -> tensor<10xi1>
      %251 = stablehlo.compare NE, %210, %212, FLOAT : (tensor<10xf16>, tensor<10xf16>) -> tensor<10xi1>
      %252 = stablehlo.compare LT, %210, %212, FLOAT : (tensor<10xf16>, tensor<10xf16>) -> tensor<10xi1>
      %253 = stablehlo.compare LE, %210, %212, FLOAT : (tensor<10xf16>, tensor<10xf16>) -> tensor<10xi1>
      %254 = stablehlo.compare GT, %210, %212, FLOAT : (tensor<10xf16>, tensor<10xf16>) -> tensor<10xi1>
      %255 = stablehlo.compare GE, %210, %212, FLOAT : (tensor<10xf16>, tensor<10xf16>) -> tensor<10xi1>
      %256 = stablehlo.compare GT, %210, %212, FLOAT : (tensor<10xf16>, tensor<10xf16>) -> tensor<10xi1>
      %257 = stablehlo.negate %212 : tensor<10xf16>
      %258 = func.call @_where_3(%256, %210, %257) : (tensor<10xi1>, tensor<10xf16>, tensor<10xf16>) -> tensor<10xf16>
      %259 = stablehlo.abs %212 : tensor<10xf16>
      %cst_7 = stablehlo.constant dense<-1.000000e+00> : tensor<f16>
      %260 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f16>) -> tensor<10xf16>
      %261 = stablehlo.clamp %260, %210, %259 : tensor<10xf16>
      %262 = stablehlo.convert %240 : (tensor<10xi1>) -> tensor<10xf16>
      %263 = stablehlo.convert %250 : (tensor<10xi1>) -> tensor<10xf16>
      %264 = stablehlo.convert %251 : (tensor<10xi1>) -> tensor<10xf16>
      %265 = stablehlo.convert %252 : (tensor<10xi1>) -> tensor<10xf16>
      %266 = stablehlo.convert %253 : (tensor<10xi1>) -> tensor<10xf16>
      %267 = stablehlo.convert %254 : (tensor<10xi1>) -> tensor<10xf16>
      %268 = stablehlo.convert %255 : (tensor<10xi1>) -> tensor<10xf16>
      %269 = stablehlo.broadcast_in_dim %213, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %270 = stablehlo.broadcast_in_dim %214, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %271 = stablehlo.broadcast_in_dim %215, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %272 = stablehlo.broadcast_in_dim %216, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %273 = stablehlo.broadcast_in_dim %217, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %274 = stablehlo.broadcast_in_dim %218, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %275 = stablehlo.broadcast_in_dim %219, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %276 = stablehlo.broadcast_in_dim %220, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %277 = stablehlo.broadcast_in_dim %221, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %278 = stablehlo.broadcast_in_dim %222, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %279 = stablehlo.broadcast_in_dim %228, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %280 = stablehlo.broadcast_in_dim %229, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %281 = stablehlo.broadcast_in_dim %230, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %282 = stablehlo.broadcast_in_dim %231, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %283 = stablehlo.broadcast_in_dim %232, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %284 = stablehlo.broadcast_in_dim %233, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %285 = stablehlo.broadcast_in_dim %234, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %286 = stablehlo.broadcast_in_dim %235, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %287 = stablehlo.broadcast_in_dim %236, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %288 = stablehlo.broadcast_in_dim %237, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %289 = stablehlo.broadcast_in_dim %238, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %290 = stablehlo.broadcast_in_dim %239, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %291 = stablehlo.broadcast_in_dim %262, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %292 = stablehlo.broadcast_in_dim %241, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %293 = stablehlo.broadcast_in_dim %242, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %294 = stablehlo.broadcast_in_dim %243, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %295 = stablehlo.broadcast_in_dim %244, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %296 = stablehlo.broadcast_in_dim %245, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %297 = stablehlo.broadcast_in_dim %246, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %298 = stablehlo.broadcast_in_dim %247, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %299 = stablehlo.broadcast_in_dim %248, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %300 = stablehlo.broadcast_in_dim %249, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %301 = stablehlo.broadcast_in_dim %263, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %302 = stablehlo.broadcast_in_dim %264, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %303 = stablehlo.broadcast_in_dim %265, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %304 = stablehlo.broadcast_in_dim %266, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %305 = stablehlo.broadcast_in_dim %267, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %306 = stablehlo.broadcast_in_dim %268, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %307 = stablehlo.broadcast_in_dim %258, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %308 = stablehlo.broadcast_in_dim %261, dims = [1] : (tensor<10xf16>) -> tensor<1x10xf16>
      %309 = stablehlo.concatenate %269, %270, %271, %272, %273, %274, %275, %276, %277, %278, %279, %280, %281, %282, %283, %284, dim = 0 : (tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>) -> tensor<16x10xf16>
      %310 = stablehlo.concatenate %285, %286, %287, %288, %289, %290, %291, %292, %293, %294, %295, %296, %297, %298, %299, %300, dim = 0 : (tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>) -> tensor<16x10xf16>
      %311 = stablehlo.concatenate %301, %302, %303, %304, %305, %306, %307, %308, dim = 0 : (tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>, tensor<1x10xf16>) -> tensor<8x10xf16>
      %312 = stablehlo.concatenate %309, %310, %311, dim = 0 : (tensor<16x10xf16>, tensor<16x10xf16>, tensor<8x10xf16>) -> tensor<40x10xf16>
      %313 = stablehlo.slice %arg7 [0:1, 0:10] : (tensor<2x10xbf16>) -> tensor<1x10xbf16>
      %314 = stablehlo.reshape %313 : (tensor<1x10xbf16>) -> tensor<10xbf16>
      %315 = stablehlo.slice %arg7 [1:2, 0:10] : (tensor<2x10xbf16>) -> tensor<1x10xbf16>
      %316 = stablehlo.reshape %315 : (tensor<1x10xbf16>) -> tensor<10xbf16>
      %317 = stablehlo.negate %314 : tensor<10xbf16>
      %318 = stablehlo.abs %314 : tensor<10xbf16>
      %319 = stablehlo.sign %314 : tensor<10xbf16>
      %320 = stablehlo.floor %314 : tensor<10xbf16>
      %321 = stablehlo.ceil %314 : tensor<10xbf16>
      %322 = stablehlo.round_nearest_afz %314 : tensor<10xbf16>
      %323 = func.call @round_4(%314) : (tensor<10xbf16>) -> tensor<10xbf16>
      %324 = stablehlo.cbrt %314 : tensor<10xbf16>
      %325 = stablehlo.exponential %314 : tensor<10xbf16>
      %326 = stablehlo.exponential_minus_one %314 : tensor<10xbf16>
      %327 = stablehlo.negate %314 : tensor<10xbf16>
      %328 = stablehlo.exponential %327 : tensor<10xbf16>
      %cst_8 = stablehlo.constant dense<1.000000e+00> : tensor<bf16>
      %329 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<bf16>) -> tensor<10xbf16>
      %330 = stablehlo.add %329, %328 : tensor<10xbf16>
      %cst_9 = stablehlo.constant dense<1.000000e+00> : tensor<bf16>
      %331 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<bf16>) -> tensor<10xbf16>
      %332 = stablehlo.divide %331, %330 : tensor<10xbf16>
      %333 = stablehlo.tanh %314 : tensor<10xbf16>
      %334 = stablehlo.sine %314 : tensor<10xbf16>
      %335 = stablehlo.cosine %314 : tensor<10xbf16>
      %336 = chlo.square %314 : tensor<10xbf16> -> tensor<10xbf16>
      %337 = chlo.erf %314 : tensor<10xbf16> -> tensor<10xbf16>
      %338 = chlo.erfc %314 : tensor<10xbf16> -> tensor<10xbf16>
      %339 = stablehlo.sqrt %314 : tensor<10xbf16>
      %340 = stablehlo.rsqrt %314 : tensor<10xbf16>
      %341 = stablehlo.log %314 : tensor<10xbf16>
      %342 = stablehlo.log_plus_one %314 : tensor<10xbf16>
      %343 = stablehlo.tan %314 : tensor<10xbf16>
      %344 = stablehlo.is_finite %314 : (tensor<10xbf16>) -> tensor<10xi1>
      %345 = stablehlo.add %314, %316 : tensor<10xbf16>
      %346 = stablehlo.subtract %314, %316 : tensor<10xbf16>
      %347 = stablehlo.multiply %314, %316 : tensor<10xbf16>
      %348 = stablehlo.divide %314, %316 : tensor<10xbf16>
      %349 = stablehlo.remainder %314, %316 : tensor<10xbf16>
      %350 = stablehlo.power %314, %316 : tensor<10xbf16>
      %351 = stablehlo.minimum %314, %316 : tensor<10xbf16>
      %352 = stablehlo.maximum %314, %316 : tensor<10xbf16>
      %353 = stablehlo.atan2 %314, %316 : tensor<10xbf16>
      %354 = stablehlo.compare EQ, %314, %316, FLOAT : (tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xi1>
      %355 = stablehlo.compare NE, %314, %316, FLOAT : (tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xi1>
      %356 = stablehlo.compare LT, %314, %316, FLOAT : (tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xi1>
      %357 = stablehlo.compare LE, %314, %316, FLOAT : (tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xi1>
      %358 = stablehlo.compare GT, %314, %316, FLOAT : (tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xi1>
      %359 = stablehlo.compare GE, %314, %316, FLOAT : (tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xi1>
      %360 = stablehlo.compare GT, %314, %316, FLOAT : (tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xi1>
      %361 = stablehlo.negate %316 : tensor<10xbf16>
      %362 = func.call @_where_5(%360, %314, %361) : (tensor<10xi1>, tensor<10xbf16>, tensor<10xbf16>) -> tensor<10xbf16>
      %363 = stablehlo.abs %316 : tensor<10xbf16>
      %cst_10 = stablehlo.constant dense<-1.000000e+00> : tensor<bf16>
      %364 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<bf16>) -> tensor<10xbf16>
      %365 = stablehlo.clamp %364, %314, %363 : tensor<10xbf16>
      %366 = stablehlo.convert %344 : (tensor<10xi1>) -> tensor<10xbf16>
      %367 = stablehlo.convert %354 : (tensor<10xi1>) -> tensor<10xbf16>
      %368 = stablehlo.convert %355 : (tensor<10xi1>) -> tensor<10xbf16>
      %369 = stablehlo.convert %356 : (tensor<10xi1>) -> tensor<10xbf16>
      %370 = stablehlo.convert %357 : (tensor<10xi1>) -> tensor<10xbf16>
      %371 = stablehlo.convert %358 : (tensor<10xi1>) -> tensor<10xbf16>
      %372 = stablehlo.convert %359 : (tensor<10xi1>) -> tensor<10xbf16>
      %373 = stablehlo.broadcast_in_dim %317, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %374 = stablehlo.broadcast_in_dim %318, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %375 = stablehlo.broadcast_in_dim %319, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %376 = stablehlo.broadcast_in_dim %320, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %377 = stablehlo.broadcast_in_dim %321, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %378 = stablehlo.broadcast_in_dim %322, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %379 = stablehlo.broadcast_in_dim %323, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %380 = stablehlo.broadcast_in_dim %324, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %381 = stablehlo.broadcast_in_dim %325, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %382 = stablehlo.broadcast_in_dim %326, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %383 = stablehlo.broadcast_in_dim %332, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %384 = stablehlo.broadcast_in_dim %333, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %385 = stablehlo.broadcast_in_dim %334, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %386 = stablehlo.broadcast_in_dim %335, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %387 = stablehlo.broadcast_in_dim %336, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %388 = stablehlo.broadcast_in_dim %337, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %389 = stablehlo.broadcast_in_dim %338, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %390 = stablehlo.broadcast_in_dim %339, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %391 = stablehlo.broadcast_in_dim %340, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %392 = stablehlo.broadcast_in_dim %341, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %393 = stablehlo.broadcast_in_dim %342, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %394 = stablehlo.broadcast_in_dim %343, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %395 = stablehlo.broadcast_in_dim %366, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %396 = stablehlo.broadcast_in_dim %345, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %397 = stablehlo.broadcast_in_dim %346, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %398 = stablehlo.broadcast_in_dim %347, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %399 = stablehlo.broadcast_in_dim %348, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %400 = stablehlo.broadcast_in_dim %349, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %401 = stablehlo.broadcast_in_dim %350, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %402 = stablehlo.broadcast_in_dim %351, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %403 = stablehlo.broadcast_in_dim %352, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %404 = stablehlo.broadcast_in_dim %353, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %405 = stablehlo.broadcast_in_dim %367, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %406 = stablehlo.broadcast_in_dim %368, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %407 = stablehlo.broadcast_in_dim %369, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %408 = stablehlo.broadcast_in_dim %370, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %409 = stablehlo.broadcast_in_dim %371, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %410 = stablehlo.broadcast_in_dim %372, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %411 = stablehlo.broadcast_in_dim %362, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %412 = stablehlo.broadcast_in_dim %365, dims = [1] : (tensor<10xbf16>) -> tensor<1x10xbf16>
      %413 = stablehlo.concatenate %373, %374, %375, %376, %377, %378, %379, %380, %381, %382, %383, %384, %385, %386, %387, %388, dim = 0 : (tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>) -> tensor<16x10xbf16>
      %414 = stablehlo.concatenate %389, %390, %391, %392, %393, %394, %395, %396, %397, %398, %399, %400, %401, %402, %403, %404, dim = 0 : (tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>) -> tensor<16x10xbf16>
      %415 = stablehlo.concatenate %405, %406, %407, %408, %409, %410, %411, %412, dim = 0 : (tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>, tensor<1x10xbf16>) -> tensor<8x10xbf16>
      %416 = stablehlo.concatenate %413, %414, %415, dim = 0 : (tensor<16x10xbf16>, tensor<16x10xbf16>, tensor<8x10xbf16>) -> tensor<40x10xbf16>
      sdy.return %104, %208, %312, %416 : tensor<40x10xf64>, tensor<40x10xf32>, tensor<40x10xf16>, tensor<40x10xbf16>
    } : (tensor<2x20xf64>, tensor<2x20xf32>, tensor<2x20xf16>, tensor<2x20xbf16>) -> (tensor<40x20xf64>, tensor<40x20xf32>, tensor<40x20xf16>, tensor<40x20xbf16>)
    return %0#0, %0#1, %0#2, %0#3 : tensor<40x20xf64>, tensor<40x20xf32>, tensor<40x20xf16>, tensor<40x20xbf16>
  }
  func.func private @round(%arg0: tensor<10xf64>) -> tensor<10xf64> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<10xf64>
    return %0 : tensor<10xf64>
  }
  func.func private @_where(%arg0: tensor<10xi1>, %arg1: tensor<10xf64>, %arg2: tensor<10xf64>) -> tensor<10xf64> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<10xi1>, tensor<10xf64>
    return %0 : tensor<10xf64>
  }
  func.func private @round_0(%arg0: tensor<10xf32>) -> tensor<10xf32> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<10xf32>
    return %0 : tensor<10xf32>
  }
  func.func private @_where_1(%arg0: tensor<10xi1>, %arg1: tensor<10xf32>, %arg2: tensor<10xf32>) -> tensor<10xf32> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<10xi1>, tensor<10xf32>
    return %0 : tensor<10xf32>
  }
  func.func private @round_2(%arg0: tensor<10xf16>) -> tensor<10xf16> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<10xf16>
    return %0 : tensor<10xf16>
  }
  func.func private @_where_3(%arg0: tensor<10xi1>, %arg1: tensor<10xf16>, %arg2: tensor<10xf16>) -> tensor<10xf16> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<10xi1>, tensor<10xf16>
    return %0 : tensor<10xf16>
  }
  func.func private @round_4(%arg0: tensor<10xbf16>) -> tensor<10xbf16> {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<10xbf16>
    return %0 : tensor<10xbf16>
  }
  func.func private @_where_5(%arg0: tensor<10xi1>, %arg1: tensor<10xbf16>, %arg2: tensor<10xbf16>) -> tensor<10xbf16> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<10xi1>, tensor<10xbf16>
    return %0 : tensor<10xbf16>
  }
}
