# Model-written general guidance, not checked by a plant pathologist. It names no pesticide and no dose.
# To use your own, copy this file and give it to --advice. Each class has `en` and `zh`, with any headings.
# `notice` is added to each class's advice. `unsure`, `unfamiliar` and `other crop` are shown instead of it.
notice:
  en:
    Note: Model-written general guidance, not checked by a plant pathologist.
  zh:
    说明: 以上为模型撰写的一般性建议，未经植物病理学家审核。
unsure:
  en:
    Retake: Photograph one affected leaf, close and in focus, in even daylight. Try a second leaf, and its underside. If the answer is still unsure, show the plant to an adviser before treating it.
  zh:
    重拍: 在均匀的日光下，近距离、对焦清晰地拍摄一片病叶。可换一片叶或拍摄叶背。若仍不确定，请先咨询农技人员再处理。
unfamiliar:
  en:
    Retake: 'Fill the frame with one leaf, in focus and in daylight. If you did, this may be a crop or a disease that the model has not learnt: ask an adviser.'
  zh:
    重拍: 请在日光下让一片叶子充满画面并对焦清晰。若已如此，可能是模型未学习过的作物或病害，请咨询农技人员。
other crop:
  en:
    Check the crop: 'The model favours another crop than the one you chose: "{class}". Check the choice. If it is right, photograph another leaf, or ask an adviser before treating.'
  zh:
    核对作物: 模型认为这更像另一种作物（“{class}”），而不是所选作物。请核对作物；若无误，请换一片叶重拍，或先咨询农技人员再处理。
Apple black rot:
  en:
    Symptoms: Purple specks that grow into tan spots with a purple rim (frogeye). Fruit rots in rings; branches may have cankers.
    Look-alikes: Scab, Alternaria leaf blotch, spray injury.
    Control: Prune out dead and cankered wood, remove mummified fruit, and take the prunings out of the orchard.
    Call an adviser: If cankers reach main limbs, or fruit starts to rot.
  zh:
    名称: 苹果黑腐病
    症状: 叶片出现紫色小点，扩大为边缘紫色、中央黄褐色的“蛙眼”斑；果实轮纹状腐烂，枝干可有溃疡。
    易混淆: 黑星病、斑点落叶病、药害。
    农业防治: 剪除枯枝和溃疡枝，清除僵果，并将病残体带出果园。
    何时咨询农技人员: 溃疡蔓延到主枝或果实开始腐烂时。
Apple cedar rust:
  en:
    Symptoms: Bright yellow-orange spots on top of the leaf, later with small tubes or cups beneath.
    Look-alikes: Other rusts, early frogeye spot.
    Control: Remove galls from nearby junipers, or the junipers themselves. Plant resistant varieties. It does not spread from apple to apple.
    Call an adviser: If leaves fall early or fruit is spotted; protection has to be timed for the next spring.
  zh:
    名称: 苹果锈病
    症状: 叶面有鲜艳的橙黄色斑点，后期叶背长出毛状或杯状物。
    易混淆: 其他锈病、早期蛙眼斑。
    农业防治: 清除附近桧柏上的菌瘿或移除桧柏，选用抗病品种。此病不在苹果树之间传播。
    何时咨询农技人员: 提早落叶或果实出现病斑时；防护须在来年春季适时进行。
Apple healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Early scab and rust spots are easy to miss.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 苹果（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 早期的黑星病和锈病斑不易发现。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Apple scab:
  en:
    Symptoms: Velvety olive to black spots with feathery edges. Leaves yellow and fall; fruit gets corky scabs.
    Look-alikes: Sooty mould, Marssonina blotch, frogeye spot.
    Control: Rake up or shred fallen leaves, prune for an open canopy, and plant resistant varieties.
    Call an adviser: If spots appear in a wet spring, or on young fruit.
  zh:
    名称: 苹果黑星病
    症状: 叶片有橄榄色至黑色绒状斑，边缘呈放射状；叶片变黄脱落，果实出现疮痂。
    易混淆: 煤污病、褐斑病、蛙眼斑。
    农业防治: 清扫或粉碎落叶，修剪以利通风透光，选用抗病品种。
    何时咨询农技人员: 多雨的春季出现病斑或幼果受害时。
Blueberry healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: The ready model has learnt no disease of blueberry, so a diseased leaf may get this answer too.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 蓝莓（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 内置模型未学习蓝莓的任何病害，病叶也可能得到此结果。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Cherry healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Early powdery mildew is easy to miss, and cherry leaf spot is not among the classes.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 樱桃（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 早期白粉病不易发现，且类别中不含樱桃叶斑病。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Cherry powdery mildew:
  en:
    Symptoms: White powdery patches, first on young leaves, which pucker and curl upward.
    Look-alikes: Spray residue, aphid damage.
    Control: Remove root suckers and infected shoots, open the canopy, and avoid excess nitrogen.
    Call an adviser: If it appears before harvest, since it can move to the fruit.
  zh:
    名称: 樱桃白粉病
    症状: 嫩叶先出现白色粉状斑，叶片皱缩、向上卷曲。
    易混淆: 药液残留、蚜虫为害。
    农业防治: 去除根蘖和病梢，改善通风，避免偏施氮肥。
    何时咨询农技人员: 采收前发病时，因其可侵染果实。
Cucumber anthracnose:
  en:
    Symptoms: Round tan to brown spots that cross the veins. Their centres may crack or drop out; fruit gets sunken spots.
    Look-alikes: Target spot, gummy stem blight, angular leaf spot.
    Control: Use clean seed, rotate away from cucurbits for two years or more, water at the base, and do not work among wet plants.
    Call an adviser: If spots spread in warm, wet weather, or reach the fruit.
  zh:
    名称: 黄瓜炭疽病
    症状: 叶片有近圆形黄褐色斑，不受叶脉限制，中央易破裂穿孔；果实有凹陷斑。
    易混淆: 靶斑病、蔓枯病、细菌性角斑病。
    农业防治: 使用无病种子，与非瓜类作物轮作两年以上，根部浇水，植株潮湿时不进行农事操作。
    何时咨询农技人员: 温暖多湿时病斑扩展或果实受害时。
Cucumber bacterial wilt:
  en:
    Symptoms: Single leaves turn dull and droop, then the whole vine wilts. A cut stem may draw out sticky threads.
    Look-alikes: Drought, Fusarium wilt, root rot, stem borers.
    Control: Pull out wilted plants, which do not recover. Keep cucumber beetles off with row covers until flowering.
    Call an adviser: 'Before removing many plants: a leaf photo cannot show the cause of a wilt.'
  zh:
    名称: 黄瓜细菌性萎蔫病
    症状: 个别叶片先变暗下垂，随后整株萎蔫；切开茎部可拉出黏丝。
    易混淆: 干旱、枯萎病、根腐病、蛀茎害虫。
    农业防治: 拔除萎蔫植株（无法恢复），开花前用防虫网阻隔传病甲虫。
    何时咨询农技人员: 大量拔除植株之前；仅凭叶片照片无法确定萎蔫的原因。
Cucumber downy mildew:
  en:
    Symptoms: Angular yellow patches bounded by veins, turning brown. Grey-purple fuzz beneath on humid mornings.
    Look-alikes: Angular leaf spot, target spot, magnesium deficiency.
    Control: 'Keep leaves dry: ventilate, trellis, space widely and water at the base. Remove badly affected leaves, and use tolerant varieties.'
    Call an adviser: At the first spots. It can destroy a crop within two weeks.
  zh:
    名称: 黄瓜霜霉病
    症状: 叶片有受叶脉限制的多角形黄斑，后变褐；潮湿的早晨叶背有灰紫色霉层。
    易混淆: 细菌性角斑病、靶斑病、缺镁。
    农业防治: 保持叶面干燥：通风、搭架、合理密植、根部浇水；摘除重病叶，选用耐病品种。
    何时咨询农技人员: 一见病斑即咨询，两周内即可毁园。
Cucumber gummy stem blight:
  en:
    Symptoms: Large brown patches that start at the leaf's edge, with tiny black dots. Stems crack and ooze amber gum.
    Look-alikes: Anthracnose, grey mould, leaf scorch.
    Control: Use clean seed and transplants, rotate for two to three years, clear old vines, and avoid wounds and long leaf wetness.
    Call an adviser: If stems have cankers, or transplants are affected.
  zh:
    名称: 黄瓜蔓枯病
    症状: 从叶缘开始出现大块褐斑，上有小黑点；茎蔓开裂并流出琥珀色胶状物。
    易混淆: 炭疽病、灰霉病、叶缘焦枯。
    农业防治: 使用无病种苗，轮作两至三年，清除残蔓，避免伤口和叶面长时间结露。
    何时咨询农技人员: 茎蔓出现溃疡或幼苗发病时。
Cucumber healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Downy mildew can start under the leaf, and powdery mildew is not among cucumber's classes.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 黄瓜（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 霜霉病可先见于叶背，且黄瓜类别中不含白粉病。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Grape black rot:
  en:
    Symptoms: Round tan spots with a dark rim and a ring of black dots. Berries shrivel into hard black mummies.
    Look-alikes: Anthracnose, Phomopsis leaf spot, leaf blight.
    Control: Remove all mummified berries and infected canes, and keep the canopy open and off the ground.
    Call an adviser: If spots appear around flowering, when berries are most at risk.
  zh:
    名称: 葡萄黑腐病
    症状: 叶片有圆形黄褐色斑，边缘深色，内有一圈小黑点；果粒干缩成黑色僵果。
    易混淆: 黑痘病、蔓割病、褐斑病。
    农业防治: 清除所有僵果和病枝，保持架面通风，枝叶不着地。
    何时咨询农技人员: 花期前后出现病斑时，此时果粒最易感病。
Grape esca:
  en:
    Symptoms: Yellow or red stripes between the veins that dry out (tiger stripes). Berries may be speckled, and a vine may collapse.
    Look-alikes: Magnesium or potassium deficiency, drought, Pierce's disease.
    Control: Mark affected vines. Prune in dry weather, avoid large cuts, and remove dead wood. The fungi live in the trunk, so treating leaves does nothing.
    Call an adviser: To confirm it in the wood, and to decide on renewing trunks.
  zh:
    名称: 葡萄埃斯卡病（黑麻疹病）
    症状: 叶脉间出现黄色或红色条斑并干枯（虎纹状）；果粒可有麻点，植株可突然枯死。
    易混淆: 缺镁或缺钾、干旱、皮尔斯病。
    农业防治: 标记病株，晴天修剪，避免大伤口，清除枯木。病菌在主干内，处理叶片无效。
    何时咨询农技人员: 需检查木质部确诊并决定是否更新主干时。
Grape healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Downy and powdery mildew are not among grape's classes.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 葡萄（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 葡萄类别中不含霜霉病和白粉病。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Grape leaf blight:
  en:
    Symptoms: Irregular dark red-brown spots that merge, mostly on lower leaves late in the season.
    Look-alikes: Black rot, old downy mildew.
    Control: Clear fallen leaves, thin the lower canopy, and improve drainage.
    Call an adviser: If leaves start to fall before harvest.
  zh:
    名称: 葡萄褐斑病
    症状: 叶片有不规则的深红褐色斑并相互连片，多见于生长后期的下部叶片。
    易混淆: 黑腐病、后期霜霉病。
    农业防治: 清除落叶，疏除下部枝叶，改善排水。
    何时咨询农技人员: 采收前开始落叶时。
Maize common rust:
  en:
    Symptoms: Raised cinnamon-brown pustules on both sides of the leaf, whose powder rubs off.
    Look-alikes: Southern rust (orange, mostly on top), Physoderma brown spot.
    Control: Plant resistant hybrids, and sow early. Spores arrive on the wind, so rotation does not help.
    Call an adviser: If it reaches the upper leaves before tasselling, or if it may be southern rust.
  zh:
    名称: 玉米普通锈病
    症状: 叶片两面有隆起的红褐色疱斑，可擦下粉末。
    易混淆: 南方锈病（橙色，多在叶面）、褐斑病。
    农业防治: 选用抗病品种，适期早播。孢子随风传播，轮作无效。
    何时咨询农技人员: 抽雄前蔓延到上部叶片，或怀疑是南方锈病时。
Maize grey leaf spot:
  en:
    Symptoms: Narrow, rectangular grey to tan lesions between the veins, starting on lower leaves.
    Look-alikes: Bacterial leaf streak, northern and southern leaf blight.
    Control: Rotate away from maize, bury or remove its residue, and plant tolerant hybrids.
    Call an adviser: If lesions near the ear leaf by tasselling.
  zh:
    名称: 玉米灰斑病
    症状: 叶脉间有狭长的长方形灰色至黄褐色斑，从下部叶片开始。
    易混淆: 细菌性条斑病、大斑病、小斑病。
    农业防治: 轮作，深埋或清除秸秆，选用耐病品种。
    何时咨询农技人员: 抽雄时病斑已接近穗位叶。
Maize healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Early rust and leaf spots are easy to miss; stalk and ear rots do not show on a leaf.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 玉米（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 早期锈病和叶斑不易发现；茎腐病和穗腐病在叶片上看不出。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Maize northern leaf blight:
  en:
    Symptoms: Long, cigar-shaped grey-green to tan lesions that cross the veins.
    Look-alikes: Goss's wilt, Stewart's wilt, grey leaf spot.
    Control: Plant resistant hybrids, rotate, and bury or remove maize residue.
    Call an adviser: If lesions reach the ear leaf around silking.
  zh:
    名称: 玉米大斑病
    症状: 叶片有长梭形灰绿色至黄褐色大斑，不受叶脉限制。
    易混淆: 细菌性枯萎病、灰斑病。
    农业防治: 选用抗病品种，轮作，深埋或清除秸秆。
    何时咨询农技人员: 吐丝前后病斑到达穗位叶时。
Orange greening:
  en:
    Symptoms: Blotchy yellow mottling that differs on the two sides of the midrib. Yellow shoots; small, lopsided fruit.
    Look-alikes: Zinc, iron or manganese deficiency (the same on both sides), root rot.
    Control: Do not move plants or cuttings. Plant only certified trees, and watch for psyllids. There is no cure.
    Call an adviser: Now. Many countries require it to be reported, and only a laboratory can confirm it.
  zh:
    名称: 柑橘黄龙病
    症状: 叶片斑驳黄化，中脉两侧不对称；出现黄梢，果小而畸形。
    易混淆: 缺锌、缺铁或缺锰（两侧对称）、根腐病。
    农业防治: 不要调运苗木和接穗，只种无病苗，监测木虱。此病无法治愈。
    何时咨询农技人员: 立即咨询。许多地区要求上报，且须经实验室确诊。
Peach bacterial spot:
  en:
    Symptoms: Small angular purple-brown spots, often near the tip, that drop out to leave holes.
    Look-alikes: Fungal shot hole, copper injury.
    Control: Plant resistant varieties, shelter trees from wind, prune out cankered twigs, and feed evenly.
    Call an adviser: If leaves fall or fruit is pitted.
  zh:
    名称: 桃细菌性穿孔病
    症状: 叶片有多角形紫褐色小斑，多在叶尖附近，脱落后形成穿孔。
    易混淆: 真菌性穿孔病、铜制剂药害。
    农业防治: 选用抗病品种，设防风林，剪除病枝，均衡施肥。
    何时咨询农技人员: 落叶或果面出现凹点时。
Peach healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: The ready model has learnt no disease of peach, so a diseased leaf may get this answer too.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 桃（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 内置模型未学习桃的任何病害，病叶也可能得到此结果。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Pepper bacterial spot:
  en:
    Symptoms: Small water-soaked spots that turn brown, often with a yellow halo. Leaves fall; fruit gets raised scabs.
    Look-alikes: Cercospora leaf spot, spray injury.
    Control: Use clean seed and resistant varieties, rotate away from pepper and tomato, and do not water overhead or handle wet plants.
    Call an adviser: If transplants are affected, or it spreads in warm rain.
  zh:
    名称: 辣椒疮痂病
    症状: 叶片有水渍状小斑，后变褐，常带黄晕；易落叶，果实有隆起的疮痂。
    易混淆: 褐斑病、药害。
    农业防治: 使用无病种子和抗病品种，不与辣椒、番茄连作，避免喷灌和接触潮湿植株。
    何时咨询农技人员: 幼苗发病或在温暖多雨时蔓延。
Pepper healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Viruses and root rots are not among pepper's classes.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 辣椒（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 辣椒类别中不含病毒病和根腐病。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Potato early blight:
  en:
    Symptoms: Dark brown spots with rings like a target, often with a yellow margin, on older leaves first.
    Look-alikes: Late blight, brown spot, magnesium deficiency.
    Control: Keep plants well fed and watered, rotate for two to three years, and clear haulms and volunteers.
    Call an adviser: If it climbs to the middle leaves while tubers are filling, or if it may be late blight.
  zh:
    名称: 马铃薯早疫病
    症状: 老叶先出现带同心轮纹的深褐色斑，周围常发黄。
    易混淆: 晚疫病、褐斑病、缺镁。
    农业防治: 保证水肥，轮作两至三年，清除残株和自生苗。
    何时咨询农技人员: 块茎膨大期蔓延到中部叶片，或怀疑是晚疫病时。
Potato healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Mild viruses and early late blight are easy to miss.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 马铃薯（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 轻微的病毒病和初期晚疫病不易发现。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Potato late blight:
  en:
    Symptoms: Large, dark, water-soaked patches with a pale margin, and white growth beneath in humid weather.
    Look-alikes: Early blight, grey mould, frost damage.
    Control: Bag and remove affected plants, destroy cull piles and volunteers, hill the rows well, and plant certified seed.
    Call an adviser: Today. It can destroy a field within days, and spreads to neighbours.
  zh:
    名称: 马铃薯晚疫病
    症状: 叶片有大块暗色水渍状斑，边缘色浅，潮湿时叶背有白色霉层。
    易混淆: 早疫病、灰霉病、冻害。
    农业防治: 将病株装袋带走，销毁废薯堆和自生苗，高培土，使用合格种薯。
    何时咨询农技人员: 当天咨询。数日内即可毁田，并传到邻近地块。
Raspberry healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: The ready model has learnt no disease of raspberry, so a diseased leaf may get this answer too.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 树莓（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 内置模型未学习树莓的任何病害，病叶也可能得到此结果。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Soybean healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: The ready model has learnt no disease of soybean, so a diseased leaf may get this answer too.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 大豆（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 内置模型未学习大豆的任何病害，病叶也可能得到此结果。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Squash powdery mildew:
  en:
    Symptoms: White powdery patches on either side of older leaves, which then yellow and dry.
    Look-alikes: The natural silver markings of some varieties, which do not rub off; spray residue.
    Control: Plant resistant varieties in full sun, space them widely, and remove the worst leaves and old crops.
    Call an adviser: If it starts before the fruit has set.
  zh:
    名称: 南瓜白粉病
    症状: 老叶两面出现白色粉斑，随后叶片变黄干枯。
    易混淆: 某些品种固有的银色斑纹（擦不掉）、药液残留。
    农业防治: 选用抗病品种，保证光照，合理密植，摘除重病叶并清园。
    何时咨询农技人员: 坐果前发病时。
Strawberry healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Crown and root rots, and fruit moulds, do not show on a leaf at first.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 草莓（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 根颈腐、根腐和果实霉病初期在叶片上看不出。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Strawberry leaf scorch:
  en:
    Symptoms: Many small purple blotches without pale centres. They merge, and the leaf looks burnt.
    Look-alikes: Common leaf spot (pale centres), Phomopsis blight, angular leaf spot.
    Control: Remove old leaves after harvest, thin the beds, use drip irrigation, and replant with clean stock.
    Call an adviser: If it reaches flower stalks or calyces, or plants weaken.
  zh:
    名称: 草莓叶焦病
    症状: 叶片有许多紫色小斑，中央不变白，连片后叶片如烧焦。
    易混淆: 蛇眼病（中央灰白）、褐斑病、角斑病。
    农业防治: 采后清除老叶，疏株，采用滴灌，用无病苗更新。
    何时咨询农技人员: 花梗、萼片受害或植株衰弱时。
Tomato Septoria leaf spot:
  en:
    Symptoms: Many small round spots with grey centres, dark rims and tiny black dots, on lower leaves first.
    Look-alikes: Bacterial spot, early blight, grey leaf spot.
    Control: Remove affected leaves, mulch, water at the base, clear nightshade weeds and debris, and rotate.
    Call an adviser: If plants are losing leaves as the fruit sets.
  zh:
    名称: 番茄斑枯病
    症状: 下部叶片先出现许多小圆斑，中央灰白、边缘深色，上有小黑点。
    易混淆: 疮痂病、早疫病、灰叶斑病。
    农业防治: 摘除病叶，地面覆盖，根部浇水，清除茄科杂草和病残体，轮作。
    何时咨询农技人员: 坐果期出现落叶时。
Tomato bacterial spot:
  en:
    Symptoms: Many small, dark, greasy spots, sometimes with yellow halos. Fruit gets rough scabs.
    Look-alikes: Bacterial speck, Septoria leaf spot, early target spot.
    Control: Use clean seed, rotate away from tomato and pepper, disinfect stakes, and do not water overhead or handle wet plants.
    Call an adviser: To tell it from fungal spots, which are treated differently.
  zh:
    名称: 番茄疮痂病
    症状: 叶片有许多油渍状暗色小斑，有时带黄晕；果实有粗糙的疮痂。
    易混淆: 细菌性斑点病、斑枯病、早期靶斑病。
    农业防治: 使用无病种子，不与番茄、辣椒连作，架材消毒，避免喷灌和接触潮湿植株。
    何时咨询农技人员: 需与真菌性叶斑区分时，两者防治方法不同。
Tomato early blight:
  en:
    Symptoms: Brown spots with rings like a target and a yellow margin, on the lowest leaves first.
    Look-alikes: Target spot, Septoria leaf spot, late blight.
    Control: Remove affected lower leaves, mulch, stake, water at the base, and rotate for two to three years.
    Call an adviser: If it climbs the plant or reaches stems or fruit.
  zh:
    名称: 番茄早疫病
    症状: 下部叶片先出现带同心轮纹的褐斑，周围发黄。
    易混淆: 靶斑病、斑枯病、晚疫病。
    农业防治: 摘除下部病叶，地面覆盖，搭架，根部浇水，轮作两至三年。
    何时咨询农技人员: 病害向上蔓延或侵染茎、果时。
Tomato healthy:
  en:
    Symptoms: None of the diseases that the model knows was seen on this leaf.
    Look-alikes: Early mites and viruses are easy to miss; root diseases do not show on a leaf at first.
    Control: Check both sides of old and young leaves each week.
    Call an adviser: If plants wilt, yellow or grow poorly all the same.
  zh:
    名称: 番茄（健康）
    症状: 此叶片上未发现模型已知的病害。
    易混淆: 初期的叶螨和病毒病不易发现；根部病害初期在叶片上看不出。
    农业防治: 每周检查老叶和新叶的正反两面。
    何时咨询农技人员: 植株仍出现萎蔫、黄化或生长不良时。
Tomato late blight:
  en:
    Symptoms: Large grey-green to brown water-soaked patches, with white growth beneath in humid weather. Stems blacken.
    Look-alikes: Grey mould, early blight, frost damage.
    Control: Bag and remove affected plants, keep leaves dry, ventilate, and destroy volunteer tomatoes and potatoes.
    Call an adviser: Today. It can destroy a crop within days, and spreads to neighbours.
  zh:
    名称: 番茄晚疫病
    症状: 叶片有大块灰绿色至褐色水渍状斑，潮湿时叶背有白色霉层；茎部变黑。
    易混淆: 灰霉病、早疫病、冻害。
    农业防治: 将病株装袋带走，保持叶面干燥，加强通风，清除自生的番茄和马铃薯。
    何时咨询农技人员: 当天咨询。数日内即可毁园，并传到邻近地块。
Tomato leaf mould:
  en:
    Symptoms: Pale yellow patches on top of the leaf, with olive-brown velvet beneath. Mostly under cover.
    Look-alikes: Powdery mildew, black leaf mould.
    Control: Ventilate to keep humidity below 85%, remove lower leaves, plant resistant varieties, and clean the house between crops.
    Call an adviser: If it spreads despite ventilation, or on a resistant variety.
  zh:
    名称: 番茄叶霉病
    症状: 叶面有淡黄色斑块，叶背有橄榄褐色绒状霉层，多见于保护地。
    易混淆: 白粉病、煤霉病。
    农业防治: 通风使湿度低于85%，摘除下部叶片，选用抗病品种，换茬时清洁棚室。
    何时咨询农技人员: 通风后仍蔓延或抗病品种发病时。
Tomato mosaic virus:
  en:
    Symptoms: Light and dark green mottling, with narrow or puckered leaves and stunted growth.
    Look-alikes: Other viruses, including brown rugose fruit virus; herbicide drift.
    Control: Remove affected plants, wash hands and disinfect tools, and use clean seed and resistant varieties. There is no cure.
    Call an adviser: For a test. Some viruses that look the same must be reported.
  zh:
    名称: 番茄花叶病毒病
    症状: 叶片深浅绿色相间呈花叶，叶片变窄或皱缩，植株矮化。
    易混淆: 其他病毒病（包括褐色皱果病毒）、除草剂飘移。
    农业防治: 拔除病株，洗手并消毒工具，使用无病种子和抗病品种。此病无法治愈。
    何时咨询农技人员: 需送样检测；一些症状相似的病毒须上报。
Tomato spider mites:
  en:
    Symptoms: Fine pale speckling, then bronzing. Tiny mites and webbing under the leaf.
    Look-alikes: Thrips, russet mites, nutrient deficiency.
    Control: Check the underside with a lens. Remove infested leaves and weeds, avoid drought and dust, and protect predatory mites.
    Call an adviser: If webbing appears or it spreads. Broad insecticides can make it worse.
  zh:
    名称: 番茄叶螨（红蜘蛛）
    症状: 叶面有细密的失绿小点，后呈古铜色；叶背有微小的螨和丝网。
    易混淆: 蓟马、刺皮瘿螨、缺素。
    农业防治: 用放大镜检查叶背，清除虫叶和杂草，避免干旱和扬尘，保护捕食螨。
    何时咨询农技人员: 出现丝网或继续蔓延时。广谱杀虫剂可能加重为害。
Tomato target spot:
  en:
    Symptoms: Pinpoint spots that grow into light brown, ringed lesions, first inside the canopy. Fruit gets pits.
    Look-alikes: Early blight, bacterial spot.
    Control: Prune for airflow, remove lower leaves and old crops, and rotate.
    Call an adviser: If fruit is pitted, or leaves fall inside the canopy.
  zh:
    名称: 番茄靶斑病
    症状: 针尖状小斑扩大为带轮纹的浅褐色斑，先见于植株内部；果实出现凹坑。
    易混淆: 早疫病、疮痂病。
    农业防治: 整枝通风，清除下部叶片和残株，轮作。
    何时咨询农技人员: 果实出现凹坑或内部叶片脱落时。
Tomato yellow leaf curl virus:
  en:
    Symptoms: New leaves are small, cupped upward and yellow at the edges. Plants are stunted and drop their flowers.
    Look-alikes: Leaf roll from heat, herbicide drift, other viruses.
    Control: Bag and remove affected plants, keep whiteflies out with fine netting, clear weeds, and plant resistant varieties. There is no cure.
    Call an adviser: If young plants are affected, or it is new to your area.
  zh:
    名称: 番茄黄化曲叶病毒病
    症状: 新叶变小、向上卷曲、叶缘发黄；植株矮化并落花。
    易混淆: 高温卷叶、除草剂飘移、其他病毒病。
    农业防治: 将病株装袋带走，用细目防虫网阻隔烟粉虱，清除杂草，选用抗病品种。此病无法治愈。
    何时咨询农技人员: 幼株发病或当地首次出现时。
